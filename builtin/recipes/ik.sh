# shellcheck shell=bash
# The PUMA 560 within 0.1 rad of (0, 45, -180, 0, 45, 0) degrees.
train ik/train ik_puma560 '"robot": "puma560", "half_width": 0.1,
    "center": [0, 0.7853981633974483, -3.141592653589793, 0, 0.7853981633974483, 0]'
