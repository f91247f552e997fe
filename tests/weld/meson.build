tests += ['weld/api', 'weld/public', 'weld/solver']
test_helpers += {'weld': files('beads.c')}
