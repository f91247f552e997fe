#include "solvers/motion/sweep.h"

#include "solvers/scalar.h"

#include <sys/param.h>

enum {
    MAX_HALVINGS = 60,
    MAX_PIECES = 2 * FLOAT_LANES * (MAX_HALVINGS + 2),
    CHECKS_PER_POLL = 1024
};

/* Metres that the furthest point may travel in half a piece. */
static const double first_travel = 0.05, least_travel = 2e-5;

typedef struct {
    size_t move;
    double middle, half; /* fractions of the move */
    double travel;       /* over the whole move */
} Piece;

/* A stack, with the piece that comes first along the moves on top. */
typedef struct {
    size_t count;
    Piece pieces[MAX_PIECES];
} Pending;

void sweeper_init(Sweeper *sweeper, const CollisionChecker *checker, const Task *task) {
    *sweeper = (Sweeper){.checker = checker, .task = task};
    for (size_t j = 0; checker && j < checker->chain->joint_count; j++)
        sweeper->levers[j] = collision_lever(checker, j);
}

static void push_parts(Pending *pending, Piece whole, size_t parts) {
    Piece part = whole;
    part.half /= (double)parts;
    while (parts--) {
        part.middle = whole.middle - whole.half + (double)(2 * parts + 1) * part.half;
        pending->pieces[pending->count++] = part;
    }
}

static void push_move(const Sweeper *sweeper, Pending *pending, const SweepMove *moves,
                      size_t index) {
    double squares = 0;
    for (size_t j = 0; j < sweeper->checker->chain->joint_count; j++)
        squares += square(sweeper->levers[j] * (moves[index].to[j] - moves[index].from[j]));
    double travel = sqrt(squares);
    push_parts(pending, (Piece){index, 0.5, 0.5, travel},
               (size_t)clamp(ceil(travel / (2 * first_travel)), 1, 2 * FLOAT_LANES));
}

/* The lanes that are not cleared. Idle ones repeat the last piece. */
static unsigned check_pieces(Sweeper *sweeper, const SweepMove *moves, const Piece *pieces,
                             size_t count, Collision *collisions) {
    const Chain *chain = sweeper->checker->chain;
    Floats joints[CHAIN_MAX_JOINTS], half_move[CHAIN_MAX_JOINTS], slack[CHAIN_MAX_JOINTS];
    bool strays = false;
    for (size_t lane = 0; lane < FLOAT_LANES; lane++) {
        const Piece *piece = &pieces[MIN(lane, count - 1)];
        const SweepMove *move = &moves[piece->move];
        strays |= move->slack != NULL;
        for (size_t j = 0; j < chain->joint_count; j++) {
            double step = move->to[j] - move->from[j], at = move->from[j] + piece->middle * step;
            joints[j][lane] = posture_value(&chain->joints[j], at);
            half_move[j][lane] = (float)(piece->half * step);
            slack[j][lane] = move->slack ? (float)move->slack[j] : 0;
        }
    }
    sweeper->checks++;
    return collision_lanes(sweeper->checker, &(Postures){joints, half_move, strays ? slack : NULL},
                           (1U << count) - 1, collisions);
}

static bool report(SweepContact *contact, const Piece *piece, Collision collision) {
    if (contact)
        *contact = (SweepContact){piece->move, piece->middle, collision};
    return false;
}

bool sweep_moves(Sweeper *sweeper, const SweepMove *moves, size_t count, SweepContact *contact) {
    Pending pending;
    pending.count = 0;
    for (size_t next = 0; sweeper->checker && (pending.count || next < count);) {
        Piece pieces[FLOAT_LANES];
        size_t taken = 0;
        for (; taken < FLOAT_LANES && (pending.count || next < count); taken++) {
            if (!pending.count)
                push_move(sweeper, &pending, moves, next++);
            pieces[taken] = pending.pieces[--pending.count];
        }
        Collision collisions[FLOAT_LANES];
        unsigned open = check_pieces(sweeper, moves, pieces, taken, collisions);
        if (sweeper->checks % CHECKS_PER_POLL == 0 && task_cancelled(sweeper->task))
            return report(contact, pieces, (Collision){.first = "", .second = ""});
        size_t parts = open ? MAX(2, FLOAT_LANES / __builtin_popcount(open)) : 0;
        for (size_t lane = taken; lane--;) {
            const Piece *piece = &pieces[lane];
            if (!(open >> lane & 1))
                continue;
            if (piece->half * piece->travel < least_travel || piece->half < ldexp(1, -MAX_HALVINGS))
                return report(contact, piece, collisions[lane]);
            push_parts(&pending, *piece, parts);
        }
    }
    return true;
}
