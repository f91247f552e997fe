/* Proves that whole straight joint moves are free, and not only samples along them.
 *
 * A move is cut into pieces. The checker clears a piece if every link keeps further from everything
 * than it can travel within the piece, and what it does not clear is cut again. A piece that is
 * still not cleared when nothing in it travels 0.02 mm counts as a collision. */
#pragma once

#include "solvers/robot/collision.h"
#include "solvers/task.h"

typedef struct {
    const CollisionChecker *checker; /* with NULL, everything is free */
    const Task *task;                /* once it is cancelled, nothing is free */
    uint64_t checks;                 /* calls of the checker so far: a measure of work */
    double levers[CHAIN_MAX_JOINTS];
} Sweeper;

typedef struct {
    const double *from, *to;
    const double *slack; /* how far each joint may stray from the move, or NULL */
} SweepMove;

typedef struct {
    size_t move;
    double fraction; /* of that move */
    Collision collision;
} SweepContact;

void sweeper_init(Sweeper *sweeper, const CollisionChecker *checker, const Task *task);

/* False with a contact, unless that is NULL. It need not be the first along the moves. */
bool sweep_moves(Sweeper *sweeper, const SweepMove *moves, size_t count, SweepContact *contact);

static inline bool sweep_move(Sweeper *sweeper, const double *from, const double *to,
                              SweepContact *contact) {
    return sweep_moves(sweeper, &(SweepMove){from, to, NULL}, 1, contact);
}
