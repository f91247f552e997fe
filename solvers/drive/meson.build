sources += files('adaptive.c', 'control_loop.c', 'feasibility.c', 'filter.c', 'history.c', 'limits.c',
  'manoeuvre.c', 'noise.c', 'observer.c', 'path.c', 'reference.c', 'saved.c', 'schedule.c',
  'shape.c', 'simulation.c', 'speed_profile.c', 'stall.c', 'trajectory.c', 'watchdog.c', 'waypoints.c')
