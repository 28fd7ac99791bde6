core_sources += files(
  'communicator.c',
  'group_plans.c',
  'job.c',
  'network_queries.c',
  'plan.c',
  'program.c',
  'relabel.c',
  'resolve_scenario.c',
  'resolve_tasks.c',
  'servers.c',
  'simulate.c',
  'task_lanes.c',
)
