tests += ['nmpc/drive/behaviour', 'nmpc/drive/property']
test_helpers += {'nmpc': test_helpers['nmpc'] + files('rig.c')}
