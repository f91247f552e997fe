sources += files('cell.c', 'dataset.c', 'layout.c', 'parse.c', 'record.c', 'table.c', 'text.c')
