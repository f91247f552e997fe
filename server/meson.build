sources += files('access.c', 'connection.c', 'exchange.c', 'http.c', 'idempotency.c', 'lane.c',
  'library.c', 'linger.c', 'listener.c', 'maintenance.c', 'metrics.c', 'options.c', 'outcome.c',
  'resource_routes.c', 'router.c', 'run.c', 'run_end.c', 'run_events.c', 'run_list_routes.c',
  'run_routes.c', 'run_view.c', 'runner.c', 'service.c', 'service_routes.c', 'signals.c',
  'token_command.c', 'tokens.c')
subdir('remote')
main_source = files('main.c')
subdir('dashboard')
