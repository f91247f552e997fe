sources += files('arena.c', 'base64.c', 'budget.c', 'buffer.c', 'codec.c', 'embedded.c', 'file.c',
  'json_walker.c', 'log.c', 'number.cpp', 'spares.c', 'writer.c')
