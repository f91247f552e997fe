tests += ['robot/collision', 'robot/geometry', 'robot/package_api', 'robot/public']
test_helpers += {'robot': files('solids.c')}
