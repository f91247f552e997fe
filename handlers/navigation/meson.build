sources += files('map.c', 'map_image.c', 'map_yaml.c', 'plan.c', 'surroundings.c', 'world.c')
embedded += files('../../builtin/maps/synthetic_office.json')
