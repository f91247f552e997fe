sources += files('backward.c', 'forward.c', 'interior.c', 'ipopt.c', 'problem.c', 'program.c',
  'riccati.c', 'solver.c', 'starts.c', 'wilcoxon.c')
subdir('drive')
