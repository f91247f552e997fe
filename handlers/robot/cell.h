/* A robot in its surroundings: the fields that every operation on arms shares. */
#pragma once

#include "handlers/robot/robot.h"
#include "solvers/robot/collision.h"

/* For call_fields. */
#define CELL_FIELDS "robot scene tool attached clearance collisions"

/* All that it points to lives as long as the call, so it may be copied. */
typedef struct {
    const Robot *robot;
    Frame tip;                       /* the chain's, with the request's tool */
    const CollisionChecker *checker; /* NULL if there is nothing to check */
} Cell;

/* False with a problem. */
bool cell_read(const Field *request, Cell *cell);

/* These write the members `checked` and `collides`. */
void cell_write_checked(Buffer *out, const Cell *cell);
void collision_write(Buffer *out, Collision collision);
