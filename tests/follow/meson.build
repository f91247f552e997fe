tests += ['follow/follower', 'follow/fuzzy', 'follow/predictor', 'follow/routes', 'follow/scenes',
  'follow/train']
test_helpers += {'follow': files('walks.c')}
