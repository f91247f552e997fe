sources += files('ais.c', 'bbo.c', 'branches.c', 'closed_form.c', 'descent.c',
  'immune.c', 'method.c', 'mlp.c', 'mlp_train.c', 'evening.c', 'nearest.c', 'path.c', 'pieper.c', 'steering.c', 'problem.c', 
  'search.c', 'seeds.c', 'solve.c')
