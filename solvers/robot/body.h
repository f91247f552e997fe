/* An arm's solids, and which of them must keep apart. A segment is all that moves as one: segment 0
 * is the base, and segment i + 1 rides on axis i, in that axis's frame.
 *
 * The body's chain has the arm's joints and ends in the arm's last frame, but may have more axes:
 * to carry a side branch that mimics a joint, it goes out along the branch and back again. */
#pragma once

#include "solvers/geometry/solid.h"
#include "solvers/robot/chain.h"

enum {
    BODY_MAX_PARTS = 512
};

/* Not a mesh, but a tree of the balls that cover it. Its name is its link's. */
typedef Solid BodyPart;

typedef struct {
    const BodyPart *parts;
    size_t part_count;
    size_t index; /* of the segment whose frame it is in */
    BoundingBox bounds;
    float radius;                 /* about the middle of the bounds */
    float levers[CHAIN_MAX_AXES]; /* the most that any point moves for each unit of an axis */
} BodySegment;

typedef struct {
    const BodyPart *inner, *outer;
    float home_gap;
} PartPair;

/* The pairs between two segments. */
typedef struct {
    size_t inner, outer;
    PartPair *pairs;
    size_t pair_count;
} SegmentPair;

typedef struct {
    const Chain *chain;    /* borrowed */
    size_t wrist;          /* the segment that bears the last one */
    BodySegment *segments; /* one more than the chain has axes */
    SegmentPair *pairs;
    size_t pair_count;
    const BodySegment *skeleton; /* a point for each axis and the tip; or NULL */
    size_t first_to_rise;        /* the segments before it never change their height */
    double floor;                /* -INFINITY for none */
    double size;                 /* the scale of its coordinates, for rounding */
} Body;

typedef struct {
    BodyPart part;
    size_t segment;
} PlacedPart;

/* Whether two parts are never to be checked against each other. */
typedef bool PairIsExempt(const void *context, const PlacedPart *inner, const PlacedPart *outer);

/* Pairs all parts of different segments that are not exempt, and sets no floor. Its memory is the
 * arena's. False when that runs out. */
bool body_init(Body *body, Arena *arena, const Chain *chain, const PlacedPart *parts, size_t count,
               PairIsExempt *is_exempt, const void *context);

/* For an arm whose links lack their geometry: keeps each axis's origin, and then the tip, above the
 * floor. It borrows a name for each. False when memory runs out. */
bool body_add_skeleton(Body *body, Arena *arena, const char *const *names);

/* Told of a pair that is dropped; `surely` if the true shapes overlap, and not only their balls. */
typedef void PairIsDropped(void *context, const PartPair *pair, bool surely);

/* Drops the pairs that touch in each of many random postures. `report` may be NULL. */
void body_drop_touching_pairs(Body *body, PairIsDropped *report, void *context);

/* Once the chain has its home. */
void body_measure_home_gaps(Body *body);

/* The height of the base's lowest point, or of its origin if it has no parts. */
double body_base_height(const Body *body);

void segment_init(BodySegment *segment, const Chain *chain, size_t index, const BodyPart *parts,
                  size_t count);

/* Where one segment is, as seen from another, given the frames of chain_forward. */
FloatFrame segment_between(const Frame *frames, size_t inner, size_t outer);
