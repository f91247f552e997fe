sources += files('network_json.c')
