sources += files('check.c', 'forward.c', 'model.c', 'options.c', 'solve.c', 'targets.c', 'train.c')
embedded += files('../../builtin/models/ik_puma560.json')
