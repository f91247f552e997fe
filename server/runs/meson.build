sources += files('answers.c', 'execution.c', 'idempotency.c', 'journal.c', 'maintenance.c', 'pool.c',
  'resource_store.c', 'retention.c', 'run.c', 'runner.c', 'states.c')
