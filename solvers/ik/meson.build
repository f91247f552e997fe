sources += files('ais.c', 'bbo.c', 'branches.c', 'closed_form.c', 'descent.c',
  'immune.c', 'method.c', 'mlp.c', 'mlp_train.c', 'path.c', 'problem.c', 
  'search.c', 'seeds.c', 'solve.c')
