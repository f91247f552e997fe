# shellcheck shell=bash
# The paper's three networks for its own config, from runs on the circle and the figure-eight.
train nmpc/train nmpc_turtlebot ''
