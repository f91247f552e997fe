# The dashboard needs no build step: its files are embedded as they are.
embedded += files(
  'icon.svg', 'index.html', 'main.js',
  'pages/arm_fields.js', 'pages/comparison.js', 'pages/drive.js', 'pages/drive_fields.js',
  'pages/exercise.js', 'pages/following.js', 'pages/kinematics.js', 'pages/map_bench.js',
  'pages/path_editor.js', 'pages/reference.js', 'pages/run.js', 'pages/run_filters.js',
  'pages/runs.js', 'pages/schema_view.js', 'pages/stored.js', 'pages/tracking.js', 'pages/weld.js',
  'pages/weld_fields.js',
  'parts/api.js', 'parts/catalogue.js', 'parts/charts.js', 'parts/chosen_file.js',
  'parts/columns.js', 'parts/curl.js', 'parts/differences.js', 'parts/dom.js', 'parts/drives.js',
  'parts/entry.js', 'parts/fields.js', 'parts/files.js', 'parts/form.js', 'parts/format.js',
  'parts/links.js', 'parts/logged.js', 'parts/page.js', 'parts/pins.js', 'parts/player.js',
  'parts/resources.js', 'parts/results.js', 'parts/run_controls.js', 'parts/schema.js',
  'parts/session.js', 'parts/theme.js', 'parts/token.js', 'parts/training.js', 'parts/typed.js',
  'parts/wording.js', 'parts/workbench.js',
  'pictures/arm.js', 'pictures/bead.js', 'pictures/cell.js', 'pictures/classification.js',
  'pictures/drive.js', 'pictures/exercise.js', 'pictures/following.js', 'pictures/frames.js',
  'pictures/index.js', 'pictures/kinematics.js', 'pictures/motion.js', 'pictures/plane.js',
  'pictures/raster.js', 'pictures/rotation.js', 'pictures/signals.js', 'pictures/solids.js',
  'pictures/study.js', 'pictures/tracking.js', 'pictures/weld.js', 'pictures/weld_map.js',
  'styles/controls.css', 'styles/frame.css', 'styles/results.css',
)

# The pages open on these.
foreach example : ['datasets/synthetic_curls.csv', 'datasets/synthetic_walks.csv',
  'datasets/synthetic_wrist.csv', 'exercise-classify.dataset.json', 'exercise-train.json',
  'follow-predict.json', 'follow-train.json', 'ik-solve.scene.json', 'ik-train.json',
  'motion-plan.json', 'nmpc-simulate.json', 'nmpc-simulate.map.json', 'nmpc-simulate.path.json',
  'nmpc-study.json', 'nmpc-train.json', 'weld-plan.json', 'weld-predict.json',
  'weld-recommend.json', 'weld-train.json']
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
  warning('there will be no dashboard: install python3-yaml and reconfigure')
endif
