sources += files('adaptive.c', 'avoidance.c',
  'control_loop.c', 'dead_band.c', 'feasibility.c', 'filter.c',
  'history.c', 'limits.c', 'manoeuvre.c', 'noise.c', 'observer.c', 'parking.c', 'path.c', 'plant.c',
  'progress.c', 'reference.c', 'saved.c', 'schedule.c', 'shape.c', 'simulation.c',
  'speed_profile.c', 'trajectory.c', 'watchdog.c', 'waypoints.c')
