if get_option('fuzz')
  subdir('fuzz')
endif

cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif

support = declare_dependency(
  link_with: static_library('support', 'support/arm_problems.c', 'support/check.c', 'support/daemon.c',
    c_args: '-DROBOSOLVE_PROGRAM="@0@"'.format(meson.project_build_root() / 'robosolve'),
    dependencies: [libraries, cmocka], include_directories: root,
    build_by_default: false),
  dependencies: [core, cmocka])

# Each folder adds to `tests`: 'ik/solve' is the program tests/ik/solve_test.c. Further sources
# that a folder's programs share go in `test_helpers`, under the folder's name.
tests = []
test_helpers = {}
test_needs = [robosolve]
subdir('core')
subdir('nmpc')
subdir('drive')
subdir('navigation')
subdir('robot')
subdir('ik')
subdir('table')
subdir('motion')
subdir('weld')
subdir('exercise')
subdir('follow')
subdir('openapi')
subdir('remote')
subdir('clients')

foreach name : tests
  parts = name.split('/')
  program = executable(name.underscorify() + '_test', name + '_test.c',
    test_helpers.get(parts[-2], []), dependencies: support, build_by_default: false)
  test(name, program, suite: parts[0], depends: test_needs,
    timeout: 600, workdir: meson.project_source_root())
endforeach
