core_sources += files(
  'collective.c',
  'keys.c',
  'loader.c',
  'quoting.c',
  'registry.c',
  'reserved.c',
  'result_columns.c',
  'value.c',
)
