sources += files('broker.c', 'client.c', 'handover.c', 'protocol.c', 'remote.c', 'roster.c',
  'worker.c', 'worker_routes.c', 'worker_slot.c')
