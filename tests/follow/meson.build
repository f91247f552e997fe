tests += ['follow/fuzzy', 'follow/predictor', 'follow/train', 'follow/follower', 'follow/routes',
  'follow/scenes']
test_helpers += {'follow': files('walks.c')}
