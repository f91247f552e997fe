sources += files('metrics.c', 'operation_routes.c', 'resource_routes.c', 'router.c', 'run_events.c',
  'run_list_routes.c', 'run_routes.c', 'run_view.c', 'service_routes.c', 'worker_routes.c')
