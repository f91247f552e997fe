sources += files('arena.c', 'buffer.c', 'embedded.c', 'number.cpp', 'writer.c')
