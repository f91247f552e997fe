sources += files('cell.c', 'describe.c', 'dh.c', 'draft.c', 'joint_rows.c',
  'mesh_files.c', 'mesh_import.c', 'obj_file.c', 'package.c',
  'pose.c', 'robot.c', 'scene.c', 'shapes.c', 'srdf.c', 'urdf.c', 'urdf_body.c', 'urdf_ends.c',
  'urdf_joints.c', 'urdf_tree.c', 'urdf_values.c', 'urdf_xml.c', 'xml.c')
embedded += files('../../builtin/robots/iiwa14.json', '../../builtin/robots/panda.json',
  '../../builtin/robots/puma560.json', '../../builtin/robots/ur5.json')
