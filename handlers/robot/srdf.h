/* Takes from an SRDF file the pairs of links that are not checked, and the home. */
#pragma once

#include "handlers/archive/archive.h"
#include "handlers/robot/draft.h"

/* Once the chain is complete. False with a problem. */
bool srdf_read(const ArchiveFile *file, RobotDraft *draft);
