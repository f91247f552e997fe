/* An input is a map's image or else its YAML file. The image is decoded here, not in a child. */
#include "handlers/navigation/map_yaml.h"
#include "tests/fuzz/harness.h"

#include <stdlib.h>

static void decode(const Buffer *image) {
    Buffer cells = {0};
    OccupancyMap map = {0};
    if (map_image_cells(image->data, image->size, usual_thresholds, &cells) &&
        !map_of_cells(&map, cells.data, cells.size))
        abort();
    map_free(&map);
    buffer_free(&cells);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Buffer body = harness_copy(data, size);
    Call call;
    if (is_map_image(body.data, size)) {
        decode(&body);
    } else {
        harness_open(&call, "", 0);
        map_yaml_read(&call, &(ArchiveFile){"map.yaml", body.data, size}, &(MapYaml){0});
        call_close(&call);
    }
    buffer_free(&body);
    return 0;
}
