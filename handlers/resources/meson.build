sources += files('index.c', 'model.c', 'network_json.c', 'resource.c')
