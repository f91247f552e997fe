sources += files('backward.c', 'controllers.c', 'demonstration.c', 'forward.c', 'interior.c',
  'ipopt.c', 'ipopt_library.c',
 'neural.c', 'nlp.c', 'paper.c', 'problem.c', 'riccati.c', 'solver.c', 'starts.c',
  'study.c', 'training.c', 'wilcoxon.c')
