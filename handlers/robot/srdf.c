#include "handlers/robot/srdf.h"

#include "base/number.h"
#include "handlers/robot/xml.h"
#include "solvers/scalar.h"

#include <strings.h>

typedef struct {
    RobotDraft *draft;
    int rank, best_rank; /* of the open <group_state>, and the one taken: home is 2, ready 1 */
    uint64_t given;      /* the set of joints that the open one has had */
    double joints[CHAIN_MAX_JOINTS];
} SrdfReader;

/* A state counts once it has given every joint of the chain; another arm's never does. */
static void read_state_joint(SrdfReader *reader, const XmlElement *tag) {
    Call *call = reader->draft->call;
    Robot *robot = reader->draft->robot;
    Chain *chain = &robot->arm.chain;
    const char *name = xml_attribute(call, tag, "name"), *text = xml_attribute(call, tag, "value");
    double value = 0;
    if (!name || !text || !number_parse(text + strspn(text, " +"), strchr(text, '\0'), &value) ||
        !isfinite(value))
        return;
    for (size_t j = 0; j < chain->joint_count; j++) {
        if (strcmp(robot->joint_names[j], name) != 0)
            continue;
        reader->joints[j] =
            clamp(value, chain->joints[j].limits.lower, chain->joints[j].limits.upper);
        reader->given |= UINT64_C(1) << j;
    }
    if (reader->given + 1 == UINT64_C(1) << chain->joint_count) {
        memcpy(chain->home, reader->joints, sizeof chain->home);
        reader->draft->has_home = true;
        reader->best_rank = reader->rank;
    }
}

static void visit(void *context, const XmlElement *tag) {
    SrdfReader *reader = context;
    Call *call = reader->draft->call;
    if (tag->depth == 2 && reader->rank > reader->best_rank && strcmp(tag->name, "joint") == 0)
        read_state_joint(reader, tag);
    if (tag->depth != 1)
        return;
    reader->rank = 0;
    reader->given = 0;
    if (strcmp(tag->name, "disable_collisions") == 0) {
        const char *first = xml_attribute(call, tag, "link1");
        const char *second = xml_attribute(call, tag, "link2");
        if (first && second)
            robot_exempt_pair(reader->draft, first, second);
    } else if (strcmp(tag->name, "group_state") == 0) {
        const char *name = xml_attribute(call, tag, "name");
        if (name)
            reader->rank = strcasecmp(name, "home") == 0 ? 2 : strcasecmp(name, "ready") == 0;
    }
}

bool srdf_read(const ArchiveFile *file, RobotDraft *draft) {
    SrdfReader reader = {.draft = draft};
    return xml_walk(draft->call, file, visit, &reader);
}
