tests += ['navigation/geometry', 'navigation/maps', 'navigation/public']
