/* What the reading of a URDF's chain passes on to the reading of its body. */
#pragma once

#include "handlers/robot/draft.h"
#include "handlers/robot/package.h"
#include "handlers/robot/urdf_tree.h"

typedef struct {
    bool is_known;
    size_t segment;
    Frame pose; /* in the base's frame, with the chain's joints at zero */
} LinkPlace;

/* `places` has one for each link by index, and is known for those on the chain. */
bool urdf_read_body(const Package *package, const UrdfTree *tree, LinkPlace *places,
                    RobotDraft *draft);
