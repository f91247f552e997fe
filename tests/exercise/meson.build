tests += ['exercise/network']
