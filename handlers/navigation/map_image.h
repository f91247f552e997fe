/* Turns a PGM or PNG image into a map's cells, by map_server's rules. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/navigation/map.h"

typedef struct {
    double occupied, free; /* a darker pixel is occupied, a lighter one free; from 0 to 1 */
    bool negate;           /* light means occupied */
    bool raw;              /* a pixel's value is its occupancy in per cent */
} MapThresholds;

extern const MapThresholds usual_thresholds;

bool is_map_image(const char *bytes, size_t size);

/* Appends the cells of an image that is_map_image, or else why it is refused. */
bool map_image_cells(const char *image, size_t size, MapThresholds thresholds, Buffer *output);

/* Likewise in a child process, which is how the daemon does it. False with a problem. */
bool map_image_decode(Call *call, const char *bytes, size_t size, MapThresholds thresholds,
                      Buffer *cells);

/* Creates the map from those cells. False if they are damaged, or memory runs out. */
bool map_of_cells(OccupancyMap *map, const char *cells, size_t size);
