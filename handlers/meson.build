sources += files('call.c', 'catalog.c', 'csv_reply.c', 'field.c', 'json_reader.c', 'memory.c',
  'model.c', 'network_json.c', 'operations.c', 'planar.c', 'resource.c', 'suggest.c')
subdir('table')
subdir('nmpc')
subdir('ik')
subdir('weld')
subdir('exercise')
subdir('follow')
