# Plug-ins see the public headers only.
topologies = static_library('topologies', files(
  'dragonfly.c',
  'fat_tree.c',
  'files/edge_list.c',
  'files/graph.c',
  'files/graphml.c',
  'files/listing.c',
  'files/ns3.c',
  'files/other_formats.c',
  'hypercube.c',
  'product.c',
  'torus.c',
  'tree.c',
),
  include_directories: public_includes,
  dependencies: [math],
  kwargs: part_of_library,
)
