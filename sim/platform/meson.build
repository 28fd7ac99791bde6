core_sources += files(
  'endpoints.c',
  'failures.c',
  'graph.c',
  'link_costs.c',
  'network.c',
  'route.c',
  'route_links.c',
  'search.c',
  'shortest.c',
  'survey.c',
)
