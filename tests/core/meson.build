tests += ['core/access', 'core/archive', 'core/csv_reply', 'core/disk', 'core/durability',
  'core/examples', 'core/history', 'core/http', 'core/jobs', 'core/json', 'core/limits',
  'core/memory', 'core/pool', 'core/resources', 'core/runs', 'core/storage', 'core/upgrade']
test_helpers += {'core': files('requests.c')}
test_needs += shared_library('faulty_disk', 'faulty_disk.c', build_by_default: false)
test('core/headers', find_program('headers'), args: cc.cmd_array(), suite: 'core',
  workdir: meson.project_source_root())
test('core/small_disk', find_program('small_disk'), args: robosolve, suite: 'core', timeout: 300)
tests += 'core/run_list'
