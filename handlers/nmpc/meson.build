sources += files('config.c')
subdir('drive')
