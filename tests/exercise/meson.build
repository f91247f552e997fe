tests += ['exercise/classify', 'exercise/kite', 'exercise/network', 'exercise/public',
  'exercise/train']
test_helpers += {'exercise': files('synthetic.c')}
