# The programs use the shared library, as plug-ins do, and link their own copy of the helpers that it does not
# export. These objects have no state: scopes and memory remain the library's.
cli_common = static_library('cli',
  'crash.c', 'delivery.c', 'options.c', 'output.c', 'output_checks.c', 'progress.c', 'setup.c',
  objects: core.extract_objects(helper_sources),
  include_directories: [public_includes, private_includes],
  pic: true,
)
cli_sources = files('best.c', 'compare.c', 'fit.c', 'help.c', 'layout.c', 'list.c', 'machine.c', 'main.c', 'measurements.c',
  'table.c')
cli_sources += configure_file(input: 'config_directory.c.in', output: 'config_directory.c',
  configuration: {'CONFIG_DIRECTORY': get_option('prefix') / get_option('datadir') / 'cubesim' / 'configs'},
)
mpi_sources = files('mpi/execute.c', 'mpi/executor.c', 'mpi/main.c', 'mpi/reference.c', 'mpi/rendezvous.c', 'mpi/spread.c')

# The relative path from the programs to the library, so that an installed tree works from any prefix and can be moved.
up = []
foreach component : get_option('bindir').split('/')
  up += '..'
endforeach

program = {
  'link_with': cli_common,
  'include_directories': private_includes,
  'dependencies': [cubesim_dep, gsl, math],
  'install_rpath': '$ORIGIN' / '/'.join(up) / get_option('libdir'),
  'install': true,
}

# Meson knows Open MPI as "mpi", but not MPICH.
mpi = dependency('mpich', required: false, include_type: 'system')
if not mpi.found() or get_option('mpi').disabled()
  mpi = dependency('mpi', language: 'c', required: get_option('mpi'), include_type: 'system')
endif
