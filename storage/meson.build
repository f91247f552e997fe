sources += files('backup.c', 'commit.c', 'database.c', 'payloads.c', 'resources.c', 'runs.c',
  'schema.c', 'steps.c', 'store.c')
