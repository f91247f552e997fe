sources += files('broker.c', 'client.c', 'handover.c', 'leases.c', 'protocol.c', 'remote.c',
  'worker.c', 'worker_slot.c')
