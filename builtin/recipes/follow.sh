# shellcheck shell=bash disable=SC2154
# The recordings eth and hotel state no licence, so nothing that ships is trained on them.
{
    echo track,t,x,y
    for scene in zara1 zara2 univ thor1 thor3 magni5; do
        sed "1d; s/^/$scene-/" "${public_data:?set ROBOSOLVE_TEST_DATA}/follow/$scene.csv"
    done
} >"$scratch/pedestrians.csv"
upload datasets pedestrians "$scratch/pedestrians.csv"
train follow/train follow_pedestrians '"dataset": "pedestrians", "noise": 0.05'
