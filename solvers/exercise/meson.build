sources += files('augment.c', 'bpnn.c', 'channels.c', 'classifier.c', 'corpus.c', 'counters.c',
  'fit.c', 'guard.c', 'kite.c', 'pattern.c', 'repetitions.c',
  'stream.c', 'validation.c', 'window.c')
