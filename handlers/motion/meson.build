sources += files('failure.c', 'motion.c', 'plan.c', 'seams.c', 'trajectory.c', 'weld_plan.c')
