sources += files('follower.c', 'fuzzy.c', 'fuzzy_fit.c', 'predictor.c', 'pursuit.c', 'samples.c',
  'tracker.c', 'train.c')
