sources += files('interior.c', 'ipopt.c', 'problem.c', 'program.c', 'riccati.c', 'solver.c',
  'starts.c', 'sweep.c')
subdir('drive')
