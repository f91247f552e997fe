sources += files('body.c', 'chain.c', 'collision.c', 'home.c', 'reach.c', 'scene.c')
