sources += files('kernel.c', 'network.c', 'trainer.c')
