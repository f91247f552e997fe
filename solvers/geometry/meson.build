sources += files('frame.c', 'holes.c', 'mesh.c', 'shape.c', 'skin.c', 'solid.c',
  'sphere_cover.c', 'sphere_tree.c')
