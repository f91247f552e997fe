tests += ['remote/workers', 'remote/protocol']
test_helpers += {'remote': files('cluster.c')}
