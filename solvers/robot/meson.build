sources += files('chain.c')
