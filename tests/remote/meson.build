tests += ['remote/workers', 'remote/broker', 'remote/protocol']
test_helpers += {'remote': files('cluster.c')}
