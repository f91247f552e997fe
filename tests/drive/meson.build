tests += ['drive/accuracy', 'drive/behaviour', 'drive/files', 'drive/joining', 'drive/property',
  'drive/simulate', 'drive/step', 'drive/stopping', 'drive/trajectory', 'drive/upset']
test_helpers += {'drive': files('rig.c')}
