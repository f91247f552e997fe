tests += ['drive/accuracy', 'drive/behaviour', 'drive/property',
  'drive/simulate', 'drive/step', 'drive/trajectory', 'drive/upset']
test_helpers += {'drive': files('rig.c')}
