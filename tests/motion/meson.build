tests += ['motion/plan', 'motion/public', 'motion/timing', 'motion/weld']
test_helpers += {'motion': files('rig.c')}
