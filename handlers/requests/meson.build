sources += files('call.c', 'csv_reply.c', 'field.c', 'json_reader.c', 'memory.c', 'planar.c',
  'suggest.c')
