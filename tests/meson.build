cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif

linked = declare_dependency(
  link_with: libcubesim.get_static_lib(),
  include_directories: [public_includes, private_includes],
  dependencies: [cmocka, math],
)
support = static_library('support', 'support.c', 'random_point.c', dependencies: linked)
unit_tests = [
  'algorithms',
  'best',
  'checker',
  'compose',
  'config',
  'engine',
  'explain',
  'figures',
  'files',
  'fit',
  'flow_tolerance',
  'groups',
  'input_errors',
  'keys',
  'machines',
  'measurements',
  'memory',
  'metamorphic',
  'network_files',
  'optimal',
  'practice',
  'patterns',
  'properties',
  'reports',
  'routes',
  'row_input',
  'scenarios',
  'schedules',
  'sharing',
  'switches',
  'symmetry',
  'tables',
  'time_step_solver',
  'workloads',
]
foreach name : unit_tests
  wrap = name == 'memory' ? ['-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free'] : []
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), link_with: support, dependencies: linked, link_args: wrap),
    suite: 'unit',
    timeout: 900,
  )
endforeach

test_reference = executable('test_reference',
  ['test_reference.c', 'reference/generator.c', 'reference/flow.c', 'reference/network.c', 'reference/queueing.c', 'reference/ranks.c'],
  link_with: support,
  dependencies: linked,
  link_args: '-Wl,--wrap=cs_create_ranks,--wrap=cs_run_simulation',
)
test('reference', test_reference, suite: 'unit', timeout: 900)
test('periods',
  executable('test_periods', 'test_periods.c',
    include_directories: '../sim',
    link_with: support,
    dependencies: linked,
    link_args: '-Wl,--wrap=cs_run_simulation',
  ),
  suite: 'unit',
  timeout: 900,
)
test('max_min_solver',
  executable('test_max_min_solver', 'test_max_min_solver.c', link_with: support, dependencies: linked),
  suite: 'unit',
)

test('router', executable('test_router', 'test_router.c', link_with: support, dependencies: linked),
  suite: 'unit',
)

if get_option('fuzzers')
  kind = 0
  foreach name : ['config', 'arguments', 'edges', 'goal', 'msccl', 'log', 'report', 'network', 'measurements', 'flows']
    fuzzer = executable('fuzz_' + name, 'fuzz/harness.c',
      c_args: '-DFUZZ_KIND=@0@'.format(kind),
      link_args: '-fsanitize=fuzzer',
      dependencies: linked,
    )
    # New inputs go to the first directory, so the seeds are only read.
    test('fuzz_' + name, find_program('sh'),
      args: ['-c', 'new=$(mktemp -d) && "$0" -seed=1 -runs=3000 "$new" "$1" && rm -r "$new"', fuzzer, meson.current_source_dir() / 'fuzz' / name],
      suite: 'fuzz',
      timeout: 900,
    )
    kind += 1
  endforeach
endif

build_directory = meson.project_build_root()
script = {'suite': 'script', 'timeout': 900, 'depends': cubesim}
test('commands', find_program('commands.sh'), args: build_directory, kwargs: script)
test('exports', find_program('exports.sh'), args: build_directory, kwargs: script)
test('headers', find_program('headers.sh'), args: build_directory, kwargs: script)
fault_plugin = shared_module('fault_plugin', 'fault_plugin.c', name_prefix: '', dependencies: cubesim_dep)
foreach name : ['crashes', 'output_files']
  test(name, find_program(name + '.sh'), args: build_directory, kwargs: script + {'depends': [cubesim, fault_plugin]})
endforeach
test('install', find_program('install.sh'), args: build_directory, priority: 1, kwargs: script)
test('layers', find_program('layers.sh'), args: build_directory, kwargs: script)
test('locale', find_program('locale.sh'), args: build_directory, kwargs: script)
test('release', find_program('release.py'), args: build_directory, kwargs: script)

if find_program('chromium', required: get_option('tools')).found()
  test('page', find_program('page.py'), args: build_directory, env: {'PYTHONDONTWRITEBYTECODE': '1'}, kwargs: script)
endif

has_tools = true
foreach tool : ['gnuplot', 'dot', 'smpicc']
  has_tools = has_tools and find_program(tool, required: get_option('tools')).found()
endforeach
if has_tools
  test('tools', find_program('tools.sh'), args: build_directory, kwargs: script)

  # smpicc runs the compiler that SimGrid was built with, which may not know C23, so only its flags are used.
  # They replace malloc and more, so they apply only to the MPI code, and the rest is linked in.
  smpi_flags = run_command('sh', '-c', 'smpicc -show | cut -d" " -f2-', check: true).stdout().split()
  cubesim_smpi = custom_target('cubesim-smpi',
    input: mpi_sources,
    output: 'cubesim-smpi',
    command: [cc.cmd_array(), '-std=c23', '-O2', '-D_GNU_SOURCE', '-I' + meson.project_source_root() / 'sim/include',
              '-I' + meson.project_source_root() / 'sim', '@INPUT@', cli_common, libcubesim.get_shared_lib(), '-lgsl',
              '-Wl,-rpath,' + build_directory, smpi_flags, '-o', '@OUTPUT@'],
  )
  test('simgrid', find_program('simgrid.sh'), args: build_directory, kwargs: script + {'depends': [cubesim, cubesim_smpi]})
  test('simgrid_flow', find_program('simgrid_flow.py'), args: build_directory, env: {'PYTHONDONTWRITEBYTECODE': '1'}, kwargs: script)
endif
if mpi.found()
  # Where both are installed, mpiexec may be Open MPI's.
  mpiexec = find_program(mpi.name() == 'mpich' ? ['mpiexec.mpich', 'mpiexec'] : ['mpiexec'])
  with_mpi = script + {'args': [build_directory, mpiexec.full_path()], 'depends': [cubesim, cubesim_mpi, fault_plugin]}
  test('mpi', find_program('mpi.sh'), kwargs: with_mpi)
  if has_tools
    test('manual', find_program('manual.sh'), kwargs: with_mpi + {'depends': [cubesim, cubesim_mpi, cubesim_smpi]})
  endif
endif
