sources += files('config.c', 'controllers.c', 'experiment.c', 'model.c', 'solve.c', 'study.c',
  'train.c')
embedded += files('../../builtin/models/nmpc_turtlebot.json')
