tests += ['navigation/braking', 'navigation/geometry', 'navigation/maps', 'navigation/simulate',
  'navigation/step']
