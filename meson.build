project('cubesim', 'c',
  version: '0.3.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>=1.0',
  # meson 1.0 knows C23 only as c2x.
  default_options: ['c_std=c2x', 'buildtype=release', 'warning_level=3'],
)

cc = meson.get_compiler('c')
if not cc.version().version_compare({'gcc': '>=16', 'clang': '>=22'}.get(cc.get_id(), '<0'))
  error('''cubesim is written in C23 and requires GCC 16 or clang 22 or later, but the compiler is @0@ @1@.
Install one of them and select it with CC. On Debian or Ubuntu, use whichever package apt has:
    sudo apt install gcc-16 && CC=gcc-16 make run
    sudo apt install clang-22 && CC=clang-22 make run'''.format(cc.get_id(), cc.version()))
endif
add_project_arguments(
  '-D_GNU_SOURCE',
  cc.get_supported_arguments(
    '-Wconversion', '-Wshadow', '-Wformat=2', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wundef',
    '-Wvla', '-Wwrite-strings', '-Wno-format-nonliteral', '-Wno-missing-field-initializers',
    '-fno-math-errno', '-fno-semantic-interposition',
    '-falign-functions=64', # or the speed of a hot loop would depend on the code before it
    '-ffp-contract=off', # the same bytes of output on processors that fuse multiplication and addition
  ),
  language: 'c',
)

if get_option('b_sanitize') != 'none'
  add_project_arguments('-DCS_SANITIZED', language: 'c')
endif
if get_option('fuzzers')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

json_c = dependency('json-c', version: '>=0.15', include_type: 'system')
gsl = dependency('gsl')
expat = dependency('expat')
csv = cc.find_library('csv', has_headers: 'csv.h')
threads = dependency('threads')
dl = cc.find_library('dl', required: false)
math = cc.find_library('m', required: false)

part_of_library = {'pic': true, 'gnu_symbol_visibility': 'hidden'}
subdir('sim')
subdir('topologies')
subdir('algorithms')

libcubesim = both_libraries('cubesim',
  objects: [core.extract_all_objects(recursive: false), topologies.extract_all_objects(recursive: false),
            algorithms.extract_all_objects(recursive: false)],
  include_directories: public_includes,
  dependencies: [json_c, gsl, expat, csv, threads, dl, math],
  link_args: ['-Wl,-Bsymbolic-functions', '-Wl,--version-script=' + meson.current_source_dir() / 'sim/exports.map'],
  link_depends: 'sim/exports.map',
  version: '2.0.0', # the first number is the soname's, and rises with CUBE_ABI
  install: true,
)
cubesim_dep = declare_dependency(link_with: libcubesim, include_directories: public_includes)
meson.override_dependency('cubesim', cubesim_dep)
import('pkgconfig').generate(libcubesim, description: 'A simulator of collective communication')

# The programs are defined here, so that they are built as build/cubesim and build/cubesim-mpi.
subdir('cli')
cubesim = executable('cubesim', cli_sources, kwargs: program)
meson.override_find_program('cubesim', cubesim)
if mpi.found()
  cubesim_mpi = executable('cubesim-mpi', mpi_sources, kwargs: program + {'dependencies': program['dependencies'] + mpi})
endif

install_man('docs/cubesim.1')
install_subdir('configs', install_dir: get_option('datadir') / 'cubesim')

if not meson.is_subproject()
  subdir('tests')
endif
