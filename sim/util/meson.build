core_sources += files(
  'fields.c',
  'file.c',
  'gsl_memory.c',
  'heap.c',
  'memo.c',
  'memory.c',
  'number.c',
  'pool.c',
  'scope.c',
  'shape.c',
  'sort.c',
  'table.c',
  'units.c',
)
helper_sources += files('map.c', 'random.c', 'string_table.c', 'text.c')
