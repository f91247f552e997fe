sources += files('beads.c', 'document.c', 'goal.c', 'names.c', 'predict.c', 'recommend.c', 'report.c',
  'setting.c', 'train.c')
embedded += files('../../builtin/datasets/xiong2014.csv',
  '../../builtin/models/weld_xiong2014.json')
