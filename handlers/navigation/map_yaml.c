#include "handlers/navigation/map_yaml.h"

#include "handlers/navigation/map.h"
#include "handlers/requests/planar.h"

#include <strings.h>
#include <yaml.h>

enum {
    YAML_LIMIT = 16384 /* bytes; a real one has 150 */
};

typedef struct {
    Call *call;
    const char *path;
    yaml_document_t document;
} MapDocument;

bool is_map_yaml(const ArchiveFile *file) {
    return (archive_path_has_extension(file->path, ".yaml") ||
            archive_path_has_extension(file->path, ".yml")) &&
           memmem(file->data, file->size, "image", strlen("image"));
}

/* NULL for anything but a scalar. */
static const char *text_of(const yaml_node_t *node) {
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

static yaml_node_t *member(MapDocument *yaml, const char *key) {
    yaml_node_t *root = yaml_document_get_root_node(&yaml->document);
    if (!root || root->type != YAML_MAPPING_NODE)
        return NULL;
    for (yaml_node_pair_t *pair = root->data.mapping.pairs.start;
         pair < root->data.mapping.pairs.top; pair++) {
        const char *name = text_of(yaml_document_get_node(&yaml->document, pair->key));
        if (name && strcmp(name, key) == 0)
            return yaml_document_get_node(&yaml->document, pair->value);
    }
    return NULL;
}

static double number_of(MapDocument *yaml, const yaml_node_t *node, const char *key, double low,
                        double high) {
    const char *text = text_of(node);
    char *end = NULL;
    double value = text && *text ? strtod(text, &end) : NAN;
    if (end && !*end && value >= low && value <= high)
        return value;
    call_fail(yaml->call, STATUS_INVALID, "%s in %s %s a number from %g to %g", key, yaml->path,
              node ? "must be" : "is missing: expected", low, high);
    return low;
}

static double threshold(MapDocument *yaml, const char *key, double usual) {
    const yaml_node_t *node = member(yaml, key);
    return node ? number_of(yaml, node, key, 0, 1) : usual;
}

/* The index of the key's text among the choices, or 0 if it is absent. */
static size_t choice(MapDocument *yaml, const char *key, const char *const *choices, size_t count,
                     const char *listed) {
    const yaml_node_t *node = member(yaml, key);
    for (size_t i = 0; text_of(node) && i < count; i++)
        if (strcasecmp(text_of(node), choices[i]) == 0)
            return i;
    if (node)
        call_fail(yaml->call, STATUS_INVALID, "%s in %s must be %s", key, yaml->path, listed);
    return 0;
}

static PlanarPose read_origin(MapDocument *yaml) {
    const yaml_node_t *node = member(yaml, "origin");
    double values[3] = {0};
    if (!node || node->type != YAML_SEQUENCE_NODE ||
        node->data.sequence.items.top - node->data.sequence.items.start != 3) {
        call_fail(yaml->call, STATUS_INVALID, "origin in %s must be [x, y, yaw]", yaml->path);
        return (PlanarPose){0};
    }
    for (int i = 0; i < 3; i++)
        values[i] = number_of(
            yaml, yaml_document_get_node(&yaml->document, node->data.sequence.items.start[i]),
            "each part of origin", -POSE_LIMIT, POSE_LIMIT);
    return (PlanarPose){values[0], values[1], values[2]};
}

static void read_members(MapDocument *yaml, MapYaml *map) {
    static const char *const modes[] = {"trinary", "scale", "raw"};
    static const char *const flags[] = {"0", "1", "false", "true"};
    const char *image = text_of(member(yaml, "image"));
    if (image && *image)
        map->image = call_copy(yaml->call, image, strlen(image) + 1);
    else
        call_fail(yaml->call, STATUS_INVALID, "image in %s must name the map's image", yaml->path);
    map->resolution = number_of(yaml, member(yaml, "resolution"), "resolution", RESOLUTION_LEAST,
                                RESOLUTION_MOST);
    map->origin = read_origin(yaml);
    MapThresholds *rule = &map->thresholds;
    rule->occupied = threshold(yaml, "occupied_thresh", usual_thresholds.occupied);
    rule->free = threshold(yaml, "free_thresh", usual_thresholds.free);
    rule->negate = choice(yaml, "negate", flags, COUNT_OF(flags), "0 or 1") % 2;
    rule->raw = choice(yaml, "mode", modes, COUNT_OF(modes), "trinary, scale or raw") == 2;
    if (rule->free > rule->occupied)
        call_fail(yaml->call, STATUS_INVALID, "free_thresh in %s must not be above occupied_thresh",
                  yaml->path);
}

bool map_yaml_read(Call *call, const ArchiveFile *file, MapYaml *map) {
    MapDocument yaml = {.call = call, .path = file->path};
    yaml_parser_t parser;
    if (file->size > YAML_LIMIT)
        return call_fail(call, STATUS_INVALID, "%s is over %d bytes, too long for a map's YAML",
                         file->path, YAML_LIMIT);
    if (!yaml_parser_initialize(&parser))
        return call_out_of_memory(call);
    yaml_parser_set_input_string(&parser, (const unsigned char *)file->data, file->size);
    if (yaml_parser_load(&parser, &yaml.document)) {
        read_members(&yaml, map);
        yaml_document_delete(&yaml.document);
    } else {
        call_fail(call, STATUS_INVALID, "%s is not YAML: %s, at line %zu", file->path,
                  parser.problem ? parser.problem : "it cannot be read",
                  parser.problem_mark.line + 1);
    }
    yaml_parser_delete(&parser);
    return call_ok(call);
}
