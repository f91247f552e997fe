/* Picks the links and joints out of a URDF file. Only children of <robot> count, which leaves out
 * the <joint> elements of <transmission>, <gazebo> and <ros2_control>. */
#include "handlers/ik/urdf_tree.h"

#include <ctype.h>
#include <expat.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_DEPTH = 100
};

static const char xacro_advice[] =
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
    [URDF_MIMIC] = {"mimic", "joint"},
    [URDF_MULTIPLIER] = {"mimic", "multiplier"},
    [URDF_OFFSET] = {"mimic", "offset"},
};

typedef struct {
    Call *call;
    XML_Parser parser;
    size_t depth, skipped_lines;
    Buffer links, joints; /* arrays of UrdfLink and UrdfJoint */
    UrdfJoint joint;      /* the one that is open, if its line is set */
} Reader;

bool urdf_joint_fail(Call *call, const UrdfJoint *joint, const char *format, ...) {
    char message[sizeof call->problem.detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const char *name = joint->values[URDF_NAME];
    return call_fail(call, STATUS_INVALID, "line %zu: joint '%.80s' %s", joint->line,
                     name ? name : "", message);
}

bool urdf_check_expanded(Call *call, const UrdfJoint *joint) {
    for (size_t i = 0; i < URDF_VALUE_COUNT; i++) {
        const char *value = joint->values[i];
        if (value && (strstr(value, "${") || strstr(value, "$(")))
            return urdf_joint_fail(call, joint, "has <%s %s=\"%.80s\">, which %s",
                                   places[i].element, places[i].attribute, value, xacro_advice);
    }
    return true;
}

static size_t line_of(const Reader *reader) {
    return XML_GetCurrentLineNumber(reader->parser) + reader->skipped_lines;
}

static const char *copy_attribute(Call *call, const char **attributes, const char *name) {
    for (; *attributes; attributes += 2) {
        if (strcmp(attributes[0], name) != 0)
            continue;
        char *copy = call_alloc(call, strlen(attributes[1]) + 1, 1);
        return copy ? memcpy(copy, attributes[1], strlen(attributes[1]) + 1) : NULL;
    }
    return NULL;
}

static void read_joint_part(Reader *reader, const char *element, const char **attributes) {
    UrdfJoint *joint = &reader->joint;
    joint->has_limit |= strcmp(element, "limit") == 0;
    for (size_t i = 0; i < URDF_VALUE_COUNT; i++) {
        if (strcmp(element, places[i].element) != 0)
            continue;
        const char *value = copy_attribute(reader->call, attributes, places[i].attribute);
        /* As in the ROS parser, the first of a repeated element counts. */
        joint->values[i] = joint->values[i] ? joint->values[i] : value;
    }
}

static void read_link(Reader *reader, const char **attributes) {
    UrdfLink link = {.name = copy_attribute(reader->call, attributes, "name")};
    if (link.name)
        buffer_append(&reader->links, &link, sizeof link);
    else
        call_fail(reader->call, STATUS_INVALID, "line %zu: <link> has no name", line_of(reader));
}

static void open_element(void *context, const char *element, const char **attributes) {
    Reader *reader = context;
    size_t depth = reader->depth++;
    bool in_robot = depth == 1, in_joint = depth == 2 && reader->joint.line;
    if (depth == 0 && strcmp(element, "robot") != 0) {
        call_fail(reader->call, STATUS_INVALID,
                  "the file's root is <%.40s>, not <robot>; convert it to URDF", element);
    } else if (depth > MAX_DEPTH) {
        call_fail(reader->call, STATUS_INVALID, "line %zu: elements nest more than %d deep",
                  line_of(reader), MAX_DEPTH);
    } else if ((in_robot || in_joint) && strncmp(element, "xacro:", 6) == 0) {
        call_fail(reader->call, STATUS_INVALID, "line %zu: <%.40s> %s", line_of(reader), element,
                  xacro_advice);
    } else if (in_robot && strcmp(element, "link") == 0) {
        read_link(reader, attributes);
    } else if (in_joint || (in_robot && strcmp(element, "joint") == 0)) {
        reader->joint.line = in_joint ? reader->joint.line : line_of(reader);
        read_joint_part(reader, element, attributes);
    }
    if (!call_ok(reader->call))
        XML_StopParser(reader->parser, XML_FALSE);
}

static void close_element(void *context, const char *element) {
    (void)element;
    Reader *reader = context;
    if (--reader->depth != 1 || !reader->joint.line)
        return;
    for (size_t i = 0; i <= URDF_CHILD; i++)
        if (!reader->joint.values[i])
            urdf_joint_fail(reader->call, &reader->joint, "needs <%s %s=\"...\">",
                            places[i].element, places[i].attribute);
    buffer_append(&reader->joints, &reader->joint, sizeof reader->joint);
    reader->joint = (UrdfJoint){0};
}

static void refuse_doctype(void *context, const char *name, const char *system, const char *public,
                           int has_declarations) {
    (void)name, (void)system, (void)public;
    Reader *reader = context;
    if (!has_declarations)
        return;
    call_fail(reader->call, STATUS_INVALID,
              "line %zu: a DOCTYPE with entities or other declarations is not read; expand it with "
              "`xmllint --noent --dropdtd`",
              line_of(reader));
    XML_StopParser(reader->parser, XML_FALSE);
}

static void parse_body(Reader *reader) {
    const char *text = reader->call->request.body, *end = text + reader->call->request.size;
    /* XML allows nothing before its declaration, but the ROS parser takes blank lines there. */
    for (; text < end && isspace((unsigned char)*text); text++)
        reader->skipped_lines += *text == '\n';
    XML_SetUserData(reader->parser, reader);
    XML_SetElementHandler(reader->parser, open_element, close_element);
    XML_SetStartDoctypeDeclHandler(reader->parser, refuse_doctype);
    if (XML_Parse(reader->parser, text, (int)(end - text), XML_TRUE) != XML_STATUS_OK)
        call_fail(reader->call, STATUS_UNREADABLE,
                  "the body is not XML: %s at line %zu, column %zu",
                  XML_ErrorString(XML_GetErrorCode(reader->parser)), line_of(reader),
                  (size_t)XML_GetCurrentColumnNumber(reader->parser) + 1);
}

/* Moves a buffer's contents into the call's memory. */
static void *keep(Call *call, Buffer *buffer) {
    void *copy = call_alloc(call, buffer->size, 1);
    if (buffer->failed)
        call_out_of_memory(call);
    else if (copy)
        memcpy(copy, buffer_text(buffer), buffer->size);
    buffer_free(buffer);
    return copy;
}

bool urdf_parse_xml(Call *call, UrdfTree *tree) {
    if (call->request.size > URDF_SIZE_LIMIT)
        return call_fail(call, STATUS_TOO_LARGE, "a URDF file may hold %zu MiB; this has %zu bytes",
                         URDF_SIZE_LIMIT / MIB, call->request.size);
    Reader reader = {.call = call, .parser = XML_ParserCreate(NULL)};
    if (!reader.parser)
        return call_out_of_memory(call);
    parse_body(&reader);
    XML_ParserFree(reader.parser);
    tree->link_count = reader.links.size / sizeof(UrdfLink);
    tree->joint_count = reader.joints.size / sizeof(UrdfJoint);
    tree->links = keep(call, &reader.links);
    tree->joints = keep(call, &reader.joints);
    return call_ok(call);
}
