/* Picks the links and joints out of a URDF file. Only children of <robot> count, which leaves out
 * the <joint> elements of <transmission>, <gazebo> and <ros2_control>. */
#include "handlers/robot/urdf_tree.h"
#include "handlers/robot/xml.h"

const char urdf_xacro_advice[] =
    "is unexpanded xacro; run `xacro robot.urdf.xacro > robot.urdf` and upload the result";

static const struct {
    const char *element, *attribute;
} places[URDF_VALUE_COUNT] = {
    [URDF_NAME] = {"joint", "name"},
    [URDF_TYPE] = {"joint", "type"},
    [URDF_PARENT] = {"parent", "link"},
    [URDF_CHILD] = {"child", "link"},
    [URDF_XYZ] = {"origin", "xyz"},
    [URDF_RPY] = {"origin", "rpy"},
    [URDF_QUATERNION] = {"origin", "quat_xyzw"},
    [URDF_AXIS] = {"axis", "xyz"},
    [URDF_LOWER] = {"limit", "lower"},
    [URDF_UPPER] = {"limit", "upper"},
    [URDF_VELOCITY] = {"limit", "velocity"},
    [URDF_SOFT_LOWER] = {"safety_controller", "soft_lower_limit"},
    [URDF_SOFT_UPPER] = {"safety_controller", "soft_upper_limit"},
    [URDF_MIMIC] = {"mimic", "joint"},
    [URDF_MULTIPLIER] = {"mimic", "multiplier"},
    [URDF_OFFSET] = {"mimic", "offset"},
    [URDF_BOX] = {"box", "size"},
    [URDF_SPHERE] = {"sphere", "radius"},
    [URDF_RADIUS] = {"cylinder", "radius"},
    [URDF_LENGTH] = {"cylinder", "length"},
    [URDF_MESH] = {"mesh", "filename"},
    [URDF_SCALE] = {"mesh", "scale"},
};

typedef struct {
    Call *call;
    UrdfTree *tree;
    Buffer links, joints, collisions; /* arrays of UrdfLink and UrdfElement */
    UrdfLink link;                    /* the one that is open, if it has a name */
    UrdfElement element;              /* likewise, if it has a line */
    bool seen[URDF_VALUE_COUNT];      /* the element has had the tag that holds each value */
} UrdfReader;

/* A robot loads without these, whatever they hold. */
static bool is_optional(size_t value) {
    return value == URDF_VELOCITY || value == URDF_SOFT_LOWER || value == URDF_SOFT_UPPER;
}

bool urdf_check_expanded(Call *call, const UrdfElement *element) {
    if (element->xacro)
        return urdf_fail(call, element, "holds <%.40s>, which %s", element->xacro,
                         urdf_xacro_advice);
    for (size_t i = 0; i < URDF_VALUE_COUNT; i++) {
        const char *value = element->values[i];
        if (value && !is_optional(i) && (strstr(value, "${") || strstr(value, "$(")))
            return urdf_fail(call, element, "has <%s %s=\"%.80s\">, which %s", places[i].element,
                             places[i].attribute, value, urdf_xacro_advice);
    }
    return true;
}

static bool is_named(const XmlElement *tag, const char *name) {
    return strcmp(tag->name, name) == 0;
}

static void note_xacro(Call *call, const XmlElement *tag, UrdfElement *element) {
    if (!element->xacro && strncmp(tag->name, "xacro:", 6) == 0)
        element->xacro = call_copy(call, tag->name, strlen(tag->name) + 1);
}

/* As in the ROS parser, the first of a repeated tag counts. */
static void read_part(UrdfReader *reader, const XmlElement *tag) {
    UrdfElement *element = &reader->element;
    note_xacro(reader->call, tag, element);
    element->has_limit |= is_named(tag, "limit");
    for (size_t i = 0; i < URDF_VALUE_COUNT; i++) {
        if (reader->seen[i] || !is_named(tag, places[i].element))
            continue;
        reader->seen[i] = true;
        element->values[i] = xml_attribute(reader->call, tag, places[i].attribute);
    }
}

static void close_element(UrdfReader *reader) {
    UrdfElement *element = &reader->element;
    if (!element->line)
        return;
    for (size_t i = 0; i <= URDF_CHILD && !element->is_collision; i++)
        if (!element->values[i])
            urdf_fail(reader->call, element, "needs <%s %s=\"...\">", places[i].element,
                      places[i].attribute);
    buffer_append(element->is_collision ? &reader->collisions : &reader->joints, element,
                  sizeof *element);
    *element = (UrdfElement){0};
    memset(reader->seen, 0, sizeof reader->seen);
}

static void close_link_or_joint(UrdfReader *reader) {
    close_element(reader);
    if (reader->link.name)
        buffer_append(&reader->links, &reader->link, sizeof reader->link);
    reader->link = (UrdfLink){0};
}

static void note_stray(UrdfReader *reader, const XmlElement *tag) {
    UrdfElement *stray = &reader->tree->stray;
    stray->line = stray->xacro ? stray->line : tag->line;
    note_xacro(reader->call, tag, stray);
}

static void visit_in_robot(UrdfReader *reader, const XmlElement *tag) {
    close_link_or_joint(reader);
    note_stray(reader, tag);
    if (is_named(tag, "joint")) {
        reader->element.line = tag->line;
        read_part(reader, tag);
    } else if (is_named(tag, "link")) {
        reader->link.name = xml_attribute(reader->call, tag, "name");
        if (!reader->link.name)
            call_fail(reader->call, STATUS_INVALID, "line %zu: <link> has no name", tag->line);
    }
}

static void visit_in_link(UrdfReader *reader, const XmlElement *tag) {
    close_element(reader);
    note_stray(reader, tag);
    reader->link.has_visual |= is_named(tag, "visual");
    if (!is_named(tag, "collision"))
        return;
    reader->link.has_collision = true;
    reader->element = (UrdfElement){
        .values[URDF_NAME] = reader->link.name, .line = tag->line, .is_collision = true};
    reader->seen[URDF_NAME] = true;
}

static void visit(void *context, const XmlElement *tag) {
    UrdfReader *reader = context;
    if (tag->depth == 1)
        visit_in_robot(reader, tag);
    else if (tag->depth == 2 && reader->link.name)
        visit_in_link(reader, tag);
    else if (reader->element.line && (tag->depth == 2 || reader->element.is_collision))
        read_part(reader, tag);
}

bool urdf_parse_xml(Call *call, const ArchiveFile *file, UrdfTree *tree) {
    *tree = (UrdfTree){0};
    UrdfReader reader = {.call = call, .tree = tree};
    if (xml_walk(call, file, visit, &reader))
        close_link_or_joint(&reader);
    tree->link_count = reader.links.size / sizeof(UrdfLink);
    tree->joint_count = reader.joints.size / sizeof(UrdfElement);
    tree->collision_count = reader.collisions.size / sizeof(UrdfElement);
    tree->links = xml_keep(call, &reader.links);
    tree->joints = xml_keep(call, &reader.joints);
    tree->collisions = xml_keep(call, &reader.collisions);
    return call_ok(call);
}
