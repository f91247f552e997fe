tests += ['ik/branches', 'ik/chain', 'ik/paper', 'ik/path', 'ik/posture_api',
  'ik/robot_api', 'ik/search',
  'ik/solve_api']
test_helpers += {'ik': files('arms.c')}
