project('robosolve', 'c', 'cpp',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'cpp_std=c++17', 'buildtype=release', 'warning_level=2'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-fno-semantic-interposition', '-fno-math-errno',
  '-ffp-contract=fast', '-Wshadow', '-Wvla', '-Wstrict-prototypes', '-Wmissing-prototypes',
  cc.get_supported_arguments('-Wno-psabi', '-Wno-format-truncation'),
  '-DROBOSOLVE_VERSION="@0@"'.format(meson.project_version()), language: 'c')

# From version 13, GCC fuses a multiply-add in some loops only, so an item would round
# differently alone and in a batch.
if cc.get_id() == 'gcc' and cc.version().version_compare('>=13')
  add_project_arguments('--param=avoid-fma-max-bits=0', language: 'c')
endif

# IPOPT is loaded at run time, by the name that linking it would have recorded.
ipopt = dependency('ipopt', include_type: 'system')
ipopt_header = run_command('objdump', '-p', ipopt.get_variable('libdir') / 'libipopt.so', check: true)
ipopt_soname = ipopt_header.stdout().split('SONAME')[1].split()[0]
add_project_arguments('-DIPOPT_SONAME="@0@"'.format(ipopt_soname), language: 'c')

libraries = [
  cc.find_library('m'),
  cc.find_library('mvec', required: false),
  cc.find_library('csv'),
  cc.find_library('svm'),
  dependency('threads'),
  dependency('assimp', include_type: 'system'),
  dependency('expat'),
  ipopt.partial_dependency(compile_args: true, includes: true),
  dependency('jansson', version: '>=2.14'),
  dependency('lapacke'),
  dependency('libarchive'),
  dependency('libcurl'),
  dependency('libmicrohttpd'),
  dependency('libnats'),
  dependency('libpng'),
  dependency('libsodium'),
  dependency('libxxhash'),
  dependency('libzstd'),
  dependency('openblas', include_type: 'system'),
  dependency('sqlite3'),
  dependency('yaml-0.1'),
  dependency('zlib'),
]

# Each folder adds its C files to `sources`, and files that the executable carries to `embedded`.
sources = []
embedded = files('openapi.yaml')
subdir('base')
subdir('solvers')
subdir('handlers')
subdir('storage')
subdir('server')

sources += custom_target('embedded',
  input: embedded,
  output: 'embedded.c',
  command: [find_program('tools/embed.py'), meson.project_source_root(), '@OUTPUT@', '@INPUT@'])

root = include_directories('.')
core = declare_dependency(
  link_whole: static_library('robosolve', sources, dependencies: libraries),
  include_directories: root,
  dependencies: libraries)

robosolve = executable('robosolve', main_source, dependencies: core, install: true)
install_data('LICENSE', install_dir: get_option('datadir') / 'doc' / 'robosolve')

if get_option('tests').allowed()
  subdir('tests')
endif
