sources += files('backup.c', 'commit.c', 'database.c', 'disk.c', 'ids.c', 'payloads.c',
  'resources.c', 'runs.c', 'schema.c', 'steps.c', 'store.c')
