core_sources += files(
  'bottleneck.c',
  'bound.c',
  'channels.c',
  'concurrent.c',
  'critical.c',
  'cut.c',
  'fit.c',
  'metric.c',
  'overlap.c',
  'rounds.c',
  'waits.c',
)
