sources += files('config.c', 'solve.c')
subdir('drive')
