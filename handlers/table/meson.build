sources += files('batch.c', 'cell.c', 'dataset.c', 'layout.c', 'parse.c', 'record.c', 'table.c', 'text.c')
