sources += files('adaptive.c', 'driver.c', 'feasibility.c', 'filter.c', 'guide.c', 'history.c',
  'manoeuvre.c', 'noise.c', 'observer.c', 'pace.c', 'path.c', 'saved.c', 'schedule.c', 'shape.c',
  'simulation.c', 'stall.c', 'trajectory.c', 'waypoints.c')
