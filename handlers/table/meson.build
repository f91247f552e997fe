sources += files('batch.c', 'body.c', 'cell.c', 'clock.c', 'dataset.c', 'layout.c', 'names.c',
  'parse.c', 'record.c', 'stack.c', 'stamp.c', 'summary.c', 'table.c', 'text.c', 'units.c',
  'view.c', 'wrap.c', 'xlsx.c')
