tests += ['follow/follower', 'follow/fuzzy', 'follow/obstacles', 'follow/predictor',
  'follow/routes', 'follow/scenes', 'follow/sightings', 'follow/stopping', 'follow/trail',
  'follow/train']
test_helpers += {'follow': files('chase.c', 'walks.c')}
