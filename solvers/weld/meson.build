sources += files('automatic.c', 'dual.c', 'evidence.c', 'kernel.c', 'mkl.c', 'model.c', 'recipe.c', 'recommend.c', 'region.c',
  'regressor.c', 'sample.c', 'svr.c', 'train.c', 'trend.c')
