sources += files('channel_choice.c', 'classify.c', 'gaps.c', 'guard_json.c', 'labelled.c',
  'misreading.c', 'model_json.c', 'report.c', 'rhythm_json.c', 'rows.c', 'samples.c',
  'scorecard.c', 'scores.c', 'sensor_files.c', 'stream_memory.c', 'timing.c', 'train.c',
  'vectors.c')
embedded += files('../../builtin/models/exercise_curl.json',
  '../../builtin/models/exercise_curl_calibrated.json',
  '../../builtin/models/exercise_curl_ibka.json')
