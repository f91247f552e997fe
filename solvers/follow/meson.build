sources += files('approach.c', 'conduct.c', 'crowd.c', 'detour.c', 'feed.c', 'follower.c',
  'fuzzy.c', 'fuzzy_fit.c', 'latency.c', 'leader.c', 'lookout.c', 'predictor.c', 'pursuit.c',
  'samples.c', 'saved.c', 'tracker.c', 'trail.c', 'train.c')
