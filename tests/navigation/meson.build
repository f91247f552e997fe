tests += ['navigation/geometry', 'navigation/maps']
