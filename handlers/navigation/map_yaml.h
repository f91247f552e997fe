/* The YAML file that ROS's map_server keeps beside a map's image. */
#pragma once

#include "handlers/archive/archive.h"
#include "handlers/navigation/map_image.h"

typedef struct {
    const char *image; /* as written; it lives as long as the call */
    double resolution;
    PlanarPose origin;
    MapThresholds thresholds;
} MapYaml;

/* Whether it is a YAML file with a line for `image`. */
bool is_map_yaml(const ArchiveFile *file);

/* False with a problem that names the file and the key. */
bool map_yaml_read(Call *call, const ArchiveFile *file, MapYaml *map);
