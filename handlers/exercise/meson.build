sources += files('classify.c', 'labelled.c', 'model_json.c', 'network_json.c', 'report.c', 'rows.c',
  'samples.c', 'scores.c', 'train.c')
