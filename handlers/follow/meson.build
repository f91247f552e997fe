sources += files('model.c', 'predict.c', 'step.c', 'tracks.c', 'train.c')
