tests += ['weld/api', 'weld/solver', 'weld/table']
test_helpers += {'weld': files('beads.c')}
