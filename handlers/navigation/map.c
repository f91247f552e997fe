#include "handlers/navigation/map.h"

#include "base/budget.h"
#include "handlers/navigation/map_yaml.h"
#include "handlers/operations.h"
#include "handlers/requests/planar.h"
#include "handlers/resources/resource.h"

enum {
    PREVIEW_SIDE = 1000,
    /* An OccupancyGrid's values, in per cent. Those between the two are unknown. */
    MOST_FREE = 19,
    LEAST_OCCUPIED = 65
};

/* What is derived from an image is this, then its cells. */
typedef struct {
    double resolution;
    PlanarPose origin;
} Placing;

static Placing read_placing(const Field *object) {
    Field origin = field_at(object, "origin");
    return (Placing){
        field_number(field_at(object, "resolution"), RESOLUTION_LEAST, RESOLUTION_MOST),
        field_given(origin) ? read_planar_pose(origin) : (PlanarPose){0, 0, 0}};
}

/* Free the map in any case. */
static bool read_grid(const Field *object, OccupancyMap *map) {
    Call *call = object->call;
    Placing placing = read_placing(object);
    int width = (int)field_integer(field_at(object, "width"), 1, MAP_MAX_SIDE);
    int height = (int)field_integer(field_at(object, "height"), 1, MAP_MAX_SIDE);
    Field data = field_at(object, "data");
    size_t count = field_array(data, 1, (size_t)MAP_MAX_SIDE * MAP_MAX_SIDE);
    if (count != (size_t)width * (size_t)height)
        field_fail(data, "must have a value for each of the %d by %d cells, but has %zu", width,
                   height, count);
    if (!call_ok(call) || !map_create(map, width, height))
        return call_ok(call) && call_out_of_memory(call);
    map_place(map, placing.origin, placing.resolution);
    for (size_t i = 0; i < count; i++) {
        int64_t value = field_integer(field_item(&data, i), -1, 100);
        if (value < 0 || value > MOST_FREE)
            map_mark(map, (int)(i % (size_t)width), (int)(i / (size_t)width),
                     value >= LEAST_OCCUPIED);
    }
    return call_ok(call);
}

#define GRID_NAMES "resolution origin width height data"

static uint64_t *words_in_call(Call *call, const BitGrid *grid) {
    return call_copy(call, grid->words, bit_grid_words(grid) * sizeof *grid->words);
}

const OccupancyMap *read_map(Field field) {
    if (json_is_string(field.json))
        return call_resource(field, &map_type, NULL);
    if (!json_is_object(field.json)) {
        field_fail(field, "%s a stored map's name, or {resolution, origin, width, height, data}",
                   field_given(field) ? "must be" : "is missing: expected");
        return NULL;
    }
    OccupancyMap map = {0}, *kept = NULL;
    if (field_object(field, GRID_NAMES) && read_grid(&field, &map) &&
        (kept = call_copy(field.call, &map, sizeof map))) {
        kept->occupied.words = words_in_call(field.call, &map.occupied);
        kept->not_free.words = words_in_call(field.call, &map.not_free);
    }
    map_free(&map);
    return call_ok(field.call) ? kept : NULL;
}

static bool derive(Call *call, Placing placing, MapThresholds thresholds, const char *image,
                   size_t size) {
    buffer_append(&call->derived, &placing, sizeof placing);
    return call_ok(call) && map_image_decode(call, image, size, thresholds, &call->derived);
}

static bool derive_from_image(Call *call, const char *image, size_t size) {
    return derive(call, read_placing(call_fields(call, "resolution origin")), usual_thresholds,
                  image, size);
}

/* map_saver often writes the image's absolute path, on a machine that is not this one. */
static const ArchiveFile *find_image(Call *call, const Archive *archive, const char *yaml,
                                     const char *image) {
    const char *name = image + strlen(image);
    while (name > image && name[-1] != '/' && name[-1] != '\\')
        name--;
    const char *const tries[] = {image, name};
    for (size_t i = 0; i < COUNT_OF(tries); i++) {
        const char *path = archive_resolve(call, yaml, tries[i]);
        const ArchiveFile *file = path ? archive_find(archive, path) : NULL;
        if (file)
            return file;
    }
    call_fail(call, STATUS_INVALID, "%s names the image '%s', which is not in the archive", yaml,
              image);
    return NULL;
}

static const ArchiveFile *find_yaml(Call *call, const Archive *archive) {
    Field chosen = field_at(call_fields(call, "yaml"), "yaml");
    const ArchiveFile *found = NULL;
    if (field_given(chosen)) {
        if (!(found = archive_find(archive, field_text(chosen))))
            field_fail(chosen, "must be the path of a file in the archive");
        return found;
    }
    for (const ArchiveFile *file = archive->files; file < archive->files + archive->count; file++) {
        if (!is_map_yaml(file))
            continue;
        if (found)
            field_fail(chosen, "must choose among the archive's maps, such as '%s' and '%s'",
                       found->path, file->path);
        found = file;
    }
    if (!found)
        call_fail(call, STATUS_INVALID,
                  "the archive has no map_server YAML file that names an image");
    return call_ok(call) ? found : NULL;
}

static bool derive_from_archive(Call *call) {
    Archive archive;
    if (!archive_read(call, &archive))
        return false;
    if (archive.count == 1 && field_given(field_at(&call->root, "resolution")))
        return derive_from_image(call, archive.files->data, archive.files->size);
    const ArchiveFile *file = find_yaml(call, &archive);
    MapYaml yaml;
    if (!file || !map_yaml_read(call, file, &yaml))
        return false;
    const ArchiveFile *image = find_image(call, &archive, file->path, yaml.image);
    return image && derive(call, (Placing){yaml.resolution, yaml.origin}, yaml.thresholds,
                           image->data, image->size);
}

static bool read_derived(const Buffer *derived, OccupancyMap *map) {
    Placing placing;
    if (derived->failed || derived->size < sizeof placing ||
        !map_of_cells(map, derived->data + sizeof placing, derived->size - sizeof placing))
        return false;
    memcpy(&placing, derived->data, sizeof placing);
    map_place(map, placing.origin, placing.resolution);
    return true;
}

static bool read_files(Call *call, OccupancyMap *map) {
    if (read_derived(&call->derived, map))
        return true;
    map_free(map);
    buffer_free(&call->derived);
    const Request *request = &call->request;
    bool is_image = call->body_type == BODY_IMAGE || is_map_image(request->body, request->size);
    return (is_image ? derive_from_image(call, request->body, request->size)
                     : derive_from_archive(call)) &&
           (read_derived(&call->derived, map) || call_out_of_memory(call));
}

static void destroy(void *value) {
    if (value)
        map_free(value);
    budget_free(value);
}

static void *load(Call *call) {
    OccupancyMap *map = budget_calloc(1, sizeof *map);
    if (!map)
        call_out_of_memory(call);
    else if (call->body_type == BODY_JSON ? read_grid(call_fields(call, GRID_NAMES), map)
                                          : read_files(call, map))
        return map;
    destroy(map);
    return NULL;
}

static size_t size(const void *value) {
    const OccupancyMap *map = value;
    return sizeof *map + 2 * bit_grid_words(&map->occupied) * sizeof(uint64_t);
}

static size_t count_set(const BitGrid *grid) {
    size_t count = 0;
    for (size_t i = 0; i < bit_grid_words(grid); i++)
        count += (size_t)__builtin_popcountll(grid->words[i]);
    return count;
}

/* Of a square of cells, as in an OccupancyGrid. Occupied outweighs unknown, and that free. */
static int block_value(const OccupancyMap *map, int left, int bottom, int side) {
    int value = 0;
    for (int y = bottom + 1; y <= bottom + side && y <= map->height; y++)
        for (int x = left + 1; x <= left + side && x <= map->width; x++) {
            if (bit_grid_at(&map->occupied, x, y))
                return 100;
            value = bit_grid_at(&map->not_free, x, y) ? -1 : value;
        }
    return value;
}

static void write_preview(Buffer *out, const OccupancyMap *map) {
    int longer = map->width > map->height ? map->width : map->height;
    int side = (longer + PREVIEW_SIDE - 1) / PREVIEW_SIDE;
    int width = (map->width + side - 1) / side, cells = width * ((map->height + side - 1) / side);
    write_object(out, "preview");
    write_number(out, "resolution", side * map->frame.cell);
    write_integer(out, "width", width);
    write_integer(out, "height", cells / width);
    write_array(out, "runs");
    int value = block_value(map, 0, 0, side);
    for (int start = 0, i = 1; i <= cells; i++) {
        int next =
            i < cells ? block_value(map, i % width * side, i / width * side, side) : value + 1;
        if (next == value)
            continue;
        write_integer(out, NULL, value);
        write_integer(out, NULL, i - start);
        value = next;
        start = i;
    }
    write_array_end(out);
    write_object_end(out);
}

static void describe(const void *value, Buffer *out) {
    const OccupancyMap *map = value;
    int64_t occupied = (int64_t)count_set(&map->occupied);
    int64_t clear = (int64_t)(64 * bit_grid_words(&map->not_free) - count_set(&map->not_free));
    write_number(out, "resolution", map->frame.cell);
    write_planar_pose(out, "origin", map->origin);
    write_integer(out, "width", map->width);
    write_integer(out, "height", map->height);
    write_object(out, "cells");
    write_integer(out, "free", clear);
    write_integer(out, "occupied", occupied);
    write_integer(out, "unknown", (int64_t)map->width * map->height - clear - occupied);
    write_object_end(out);
    write_preview(out, map);
}

const ResourceType map_type = {.collection = "maps",
                               .noun = "map",
                               .bodies = BODY_JSON | BODY_ARCHIVE | BODY_IMAGE | BODY_BINARY,
                               .load = load,
                               .destroy = destroy,
                               .size = size,
                               .describe = describe};
