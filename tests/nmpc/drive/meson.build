tests += ['nmpc/drive/accuracy', 'nmpc/drive/behaviour', 'nmpc/drive/property',
  'nmpc/drive/simulate', 'nmpc/drive/step', 'nmpc/drive/trajectory', 'nmpc/drive/upset']
test_helpers += {'drive': files('rig.c')}
