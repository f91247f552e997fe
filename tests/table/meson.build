tests += ['table/formats', 'table/public', 'table/reader', 'table/recordings']
test_helpers += {'table': files('files.c')}
