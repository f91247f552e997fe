sources += files('access.c', 'connection.c', 'exchange.c', 'http.c', 'linger.c', 'listener.c',
  'tokens.c')
