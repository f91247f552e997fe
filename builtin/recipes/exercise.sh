# shellcheck shell=bash
# The curl models, from the Weight Lifting Exercises recordings. Their labels change a few seconds
# before the movement does, so each set's start is skipped.
upload datasets curls "${public_data:?set ROBOSOLVE_TEST_DATA}/exercise/wle.csv.gz"

axes=$(printf '"%s", ' {gyros,accel,magnet}_{belt,arm,dumbbell,forearm}_{x,y,z})
curls='"dataset": "curls", "channels": ['${axes%, }'], "skip_start": 5,
    "idle": {"channels": ["gyros_arm_x", "gyros_arm_y", "gyros_arm_z"], "below": 0.5}'

train exercise/train exercise_curl "$curls"
train exercise/train exercise_curl_calibrated "$curls"', "wearer": "calibrated"'
train exercise/train exercise_curl_ibka "$curls"', "method": "ibka_bpnn"'
