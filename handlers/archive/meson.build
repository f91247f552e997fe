sources += files('archive.c', 'sandbox.c')
