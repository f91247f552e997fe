sources += files('blend.c', 'connect.c', 'moves.c', 'planner.c', 'probe.c', 'route.c',
  'samples.c', 'seam.c', 'shorten.c', 'spline.c', 'stance.c', 'sweep.c', 'timing.c',
  'tool_path.c', 'trace.c', 'welding.c', 'workpiece.c')
