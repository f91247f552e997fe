tests += ['weld/api', 'weld/solver']
test_helpers += {'weld': files('beads.c')}
