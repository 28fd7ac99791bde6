core_sources += files(
  'axis.c',
  'factors.c',
  'grid.c',
  'json.c',
  'library.c',
  'links.c',
  'phases.c',
  'range.c',
  'setting.c',
)
