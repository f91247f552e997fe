sources += files('machine.c', 'options.c', 'serve.c', 'token_command.c')
