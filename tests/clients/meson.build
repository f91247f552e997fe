source_root = meson.project_source_root()
foreach name : ['pilot', 'python', 'ros2']
  clients_environment = environment({'ROBOSOLVE_DAEMON': robosolve.full_path()})
  clients_environment.prepend('PYTHONPATH', source_root / 'clients/python', source_root / 'clients/ros2')
  test('clients/' + name, find_program('/usr/bin/python3', 'python3'), args: files(name + '_test.py'),
    env: clients_environment, suite: 'clients', depends: robosolve, timeout: 600)
endforeach
