tests += ['exercise/classify', 'exercise/kite', 'exercise/network', 'exercise/public',
  'exercise/train', 'exercise/window']
test_helpers += {'exercise': files('synthetic.c')}
