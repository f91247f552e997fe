sources += files('classify.c', 'gaps.c', 'guard_json.c', 'misreading.c', 'timing.c', 'labelled.c', 'model_json.c', 'report.c', 'rows.c',
  'samples.c', 'scores.c', 'train.c')
embedded += files('../../builtin/models/exercise_curl.json',
  '../../builtin/models/exercise_curl_calibrated.json',
  '../../builtin/models/exercise_curl_ibka.json')
