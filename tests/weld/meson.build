tests += ['weld/table']
