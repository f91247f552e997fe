sources += files('model.c', 'people.c', 'predict.c', 'step.c', 'tracks.c', 'train.c')
embedded += files('../../builtin/models/follow_pedestrians.json')
