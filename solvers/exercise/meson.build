sources += files('augment.c', 'bpnn.c', 'channels.c', 'classifier.c', 'corpus.c', 'counters.c',
  'cycles.c', 'features.c', 'fit.c', 'guard.c', 'kite.c', 'pattern.c', 'rhythm.c', 'selection.c',
  'shape.c', 'smoothing.c', 'stream.c', 'swings.c', 'trace.c', 'validation.c', 'wearing.c', 'window.c')
