# shellcheck shell=bash
train weld/train weld_xiong2014 '"dataset": "xiong2014"'
