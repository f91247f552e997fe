sources += files('body.c', 'chain.c', 'checker.c', 'collision.c', 'home.c', 'reach.c', 'scene.c')
