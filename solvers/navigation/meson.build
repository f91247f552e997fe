sources += files('berth.c', 'bit_grid.c', 'braking.c', 'footprint.c', 'grid_search.c', 'local_route.c',
  'looking.c', 'map.c', 'map_route.c', 'navigator.c', 'obstacle_memory.c', 'perception.c', 'point_cloud.c',
  'polyline.c', 'pose_jump.c', 'route_driving.c', 'route_fitting.c', 'seek.c',
  'seen_space.c', 'sight.c', 'starting_space.c', 'steering.c', 'world.c')
