sources += files('frame.c')
