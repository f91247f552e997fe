sources += files('interior.c', 'problem.c', 'riccati.c', 'solver.c', 'sweep.c')
subdir('drive')
