sources += files('dh.c', 'forward.c', 'model.c', 'options.c', 'pose.c', 'robot.c', 'solve.c',
  'train.c', 'urdf.c', 'urdf_tree.c', 'urdf_xml.c')
embedded += files('../../builtin/models/ik_puma560.json',
  '../../builtin/robots/iiwa14.json', '../../builtin/robots/panda.json',
  '../../builtin/robots/puma560.json', '../../builtin/robots/ur5.json')
