tests += ['exercise/classify', 'exercise/kite', 'exercise/movement', 'exercise/network',
  'exercise/public', 'exercise/public_bands', 'exercise/released', 'exercise/stream',
  'exercise/train', 'exercise/wearers', 'exercise/window']
test_helpers += {'exercise': files('synthetic.c')}
