sources += files('points.c', 'points_table.c', 'points_text.c',
  'setup.c', 'shape.c', 'simulate.c', 'simulation.c', 'step.c',
  'trajectory.c')
foreach name : ['circle', 'figure_eight', 'lemniscate', 's_curve', 'waypoints']
  embedded += files('../../builtin/trajectories' / name + '.json')
endforeach
