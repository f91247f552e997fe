# The dashboard needs no build step: its files are embedded as they are.
embedded += files(
  'icon.svg', 'index.html', 'main.js',
  'pages/exercise.js', 'pages/following.js', 'pages/kinematics.js', 'pages/reference.js',
  'pages/run.js', 'pages/runs.js', 'pages/tracking.js', 'pages/weld.js',
  'parts/api.js', 'parts/charts.js', 'parts/columns.js', 'parts/curl.js', 'parts/dom.js',
  'parts/fields.js', 'parts/format.js', 'parts/page.js', 'parts/resources.js',
  'parts/run_controls.js', 'parts/theme.js', 'parts/token.js', 'parts/workbench.js',
  'pictures/arm.js', 'pictures/bead.js', 'pictures/exercise.js', 'pictures/following.js',
  'pictures/index.js', 'pictures/kinematics.js', 'pictures/rotation.js', 'pictures/tracking.js',
  'pictures/weld.js', 'pictures/weld_map.js',
  'styles/controls.css', 'styles/frame.css', 'styles/results.css',
)

# The pages open on these.
foreach example : ['datasets/synthetic_curls.csv', 'datasets/synthetic_walks.csv',
  'datasets/synthetic_wrist.csv', 'exercise-classify.dataset.json', 'exercise-train.json',
  'follow-predict.json', 'follow-train.json', 'ik-solve.all_solutions.json', 'ik-train.json',
  'nmpc-simulate.json', 'nmpc-simulate.path.json', 'nmpc-study.json', 'nmpc-train.json',
  'weld-predict.json', 'weld-recommend.json', 'weld-train.json']
  embedded += files('../../examples' / example)
endforeach

fs = import('fs')
chart_library = '/usr/share/javascript/chart.js/chart.min.js'
if fs.exists(chart_library)
  embedded += files(chart_library)
else
  warning('the dashboard will have no charts: install libjs-chart.js (version 3) and reconfigure')
endif

# The first python3 on the path may be a virtual environment's, without the system's packages.
yaml_python = disabler()
foreach name : ['/usr/bin/python3', 'python3']
  python = find_program(name, required: false)
  if python.found() and run_command(python, '-c', 'import yaml', check: false).returncode() == 0
    yaml_python = python
    break
  endif
endforeach
if not is_disabler(yaml_python)
  embedded += custom_target('reference',
    input: '../../openapi.yaml',
    output: 'openapi.json',
    command: [yaml_python, files('../../tools/yaml_to_json.py'), '@INPUT@', '@OUTPUT@'])
else
  warning('the dashboard will have no API page: install python3-yaml and reconfigure')
endif
