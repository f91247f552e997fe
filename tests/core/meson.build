tests += ['core/access', 'core/archive',
 'core/csv_reply', 'core/durability', 'core/examples', 'core/jobs',
  'core/json', 'core/limits', 'core/pool', 'core/resources', 'core/runs', 'core/storage',
  'core/upgrade']
test_helpers += {'core': files('requests.c')}
test('core/headers', find_program('headers'), args: cc.cmd_array(), suite: 'core',
  workdir: meson.project_source_root())
