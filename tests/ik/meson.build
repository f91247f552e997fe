tests += ['ik/branches', 'ik/chain', 'ik/paper', 'ik/search']
test_helpers += {'ik': files('arms.c')}
