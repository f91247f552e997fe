sources += files('arena.c', 'buffer.c', 'embedded.c', 'file.c', 'log.c', 'number.cpp',
  'pages.c', 'writer.c')
