# The core. Each directory uses only those listed before it.
public_includes = include_directories('include')
private_includes = include_directories('.')
install_subdir('include/cubesim', install_dir: get_option('includedir'))

core_sources = []
helper_sources = [] # stateless parts of the core, which the programs also link: see cli/meson.build
subdir('util')
subdir('platform')
subdir('engine')
subdir('plugin')
subdir('config')
subdir('workload')
subdir('analysis')
subdir('formats')
subdir('experiment')
subdir('output')

core = static_library('core', core_sources, helper_sources,
  include_directories: public_includes,
  c_args: '-DCUBESIM_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [json_c, gsl, expat, csv, threads, dl, math],
  kwargs: part_of_library,
)
