/* Bounding spheres and then boxes rule out most pairs in all lanes at once. What is left goes, lane
 * by lane, to the solids themselves. A move is checked as its middle posture, with every margin
 * widened by as far as the segment can stray from there. */
#include "solvers/robot/collision.h"

#include "solvers/dispatch.h"
#include "solvers/geometry/few_balls.h"
#include "solvers/robot/placement.h"

enum {
    BALLS_PER_BOX = 3 /* so many cost no more to test than their bounding box */
};

typedef struct {
    const CollisionChecker *checker;
    Collision *collisions;
    unsigned open, hit; /* sets of lanes: still to be checked, and found to collide */
    bool stops_at_first;
    bool at_tip;   /* what rides on the last axis is being checked against the surroundings */
    Floats margin; /* for rounding */
    Placement arm;
} Check;

static void record(Check *check, unsigned lane, const char *first, const char *second) {
    check->hit |= 1U << lane;
    check->open &= check->stops_at_first ? 0 : ~(1U << lane);
    if (check->collisions)
        check->collisions[lane] = (Collision){first, second, check->at_tip};
}

static Floats3 box_span(const FloatsFrame *spread, Float3 half) {
    return floats3_step(
        floats3_step(floats3_scale(spread->x, floats_of(half.x)), floats_of(half.y), spread->y),
        floats_of(half.z), spread->z);
}

/* The lanes in which two boxes may be within the margin, by their projections on each one's axes.
 */
static unsigned boxes_near(const BoundingBox *a, const BoundingBox *b, const FloatsFrame *b_in_a,
                           Floats margin) {
    FloatsFrame spread = {
        floats3_abs(b_in_a->x), floats3_abs(b_in_a->y), floats3_abs(b_in_a->z), {{0}, {0}, {0}}};
    Floats3 offset =
        floats3_subtract(floats_frame_point(b_in_a, floats3_of(b->centre)), floats3_of(a->centre));
    Floats3 span_in_a = floats3_step(box_span(&spread, b->half), floats_of(1), floats3_of(a->half));
    Floats3 span_in_b = floats3_step(floats_frame_unrotate(&spread, floats3_of(a->half)),
                                     floats_of(1), floats3_of(b->half));
    Floats squared = margin * margin;
    return floats_which(
        (floats3_from_box(offset, span_in_a) <= squared) &
        (floats3_from_box(floats_frame_unrotate(b_in_a, offset), span_in_b) <= squared));
}

static bool lane_is_within(const Solid *a, const Solid *b, const FloatsFrame *b_in_a, Floats margin,
                           const Drifts *drifts, unsigned lane) {
    FloatFrame pose = floats_frame_lane(b_in_a, lane);
    Drift drift;
    if (drifts)
        drift = drifts_lane(drifts, lane);
    return solids_are_within(a, b, &pose, margin[lane], drifts ? &drift : NULL);
}

static void check_solids(Check *check, const Solid *a, const Solid *b, const FloatsFrame *b_in_a,
                         Floats margin) {
    bool few = solids_have_few_balls(a, b), moves = check->arm.moves;
    unsigned near = check->open;
    if (!few || b->tree->few_count > BALLS_PER_BOX)
        near &= boxes_near(&a->bounds, &b->bounds, b_in_a, margin);
    if (!near)
        return;
    Drifts drifts;
    if (moves)
        drifts = placement_drifts(&check->arm, margin);
    if (few)
        near &= few_balls_within(a, b, b_in_a, margin, moves ? &drifts : NULL);
    while (near &= check->open) {
        unsigned lane = floats_take_lane(&near);
        if (few || lane_is_within(a, b, b_in_a, margin, moves ? &drifts : NULL, lane))
            record(check, lane, b->name, a->name);
    }
}

/* Whether a segment's sphere comes within the margin of a box in any open lane. */
static bool sphere_nears_box(const Check *check, const BodySegment *segment, Floats3 centre,
                             const FloatsFrame *frame, const BoundingBox *box, Floats margin) {
    Floats3 seen = floats_frame_unrotate(frame, floats3_subtract(centre, frame->origin));
    Floats squared =
        floats3_from_box(floats3_subtract(seen, floats3_of(box->centre)), floats3_of(box->half));
    Floats reach = margin + segment->radius;
    return floats_which(squared <= reach * reach) & check->open;
}

static void check_object(Check *check, const BodySegment *segment, Floats3 centre,
                         const SceneObject *object, Floats margin) {
    FloatsFrame frame = floats_frame_of(&object->frame);
    margin += object->rounding;
    if (!sphere_nears_box(check, segment, centre, &frame, &object->solid.bounds, margin))
        return;
    FloatsFrame seen = floats_frame_between(&frame, &check->arm.placed[segment->index].frame);
    if (segment->part_count > 2 &&
        !(boxes_near(&object->solid.bounds, &segment->bounds, &seen, margin) & check->open))
        return;
    for (size_t i = 0; i < segment->part_count && check->open; i++)
        check_solids(check, &object->solid, &segment->parts[i], &seen, margin);
}

/* One box round the segment in all lanes picks out the objects worth a look, eight at a time. */
static void check_scene(Check *check, const BodySegment *segment, Floats3 centre, Floats margin) {
    const Scene *scene = check->checker->scene;
    const FloatsFrame *frame = &check->arm.placed[segment->index].frame;
    FloatsFrame spread = {
        floats3_abs(frame->x), floats3_abs(frame->y), floats3_abs(frame->z), {{0}, {0}, {0}}};
    Floats3 span = box_span(&spread, segment->bounds.half);
    span = (Floats3){span.x + margin, span.y + margin, span.z + margin};
    Floats3 low = {floats_least(centre.x - span.x), floats_least(centre.y - span.y),
                   floats_least(centre.z - span.z)};
    Floats3 high = {-floats_least(-centre.x - span.x), -floats_least(-centre.y - span.y),
                    -floats_least(-centre.z - span.z)};
    for (size_t first = 0; first < scene->count; first += FLOAT_LANES) {
        const SceneBlock *block = &scene->blocks[first / FLOAT_LANES];
        unsigned near = floats_which((block->low.x <= high.x) & (block->high.x >= low.x) &
                                     (block->low.y <= high.y) & (block->high.y >= low.y) &
                                     (block->low.z <= high.z) & (block->high.z >= low.z));
        while (near && check->open)
            check_object(check, segment, centre, &scene->objects[first + floats_take_lane(&near)],
                         margin);
    }
}

static void check_floor(Check *check, const BodySegment *segment, Floats margin) {
    const FloatsFrame *frame = &check->arm.placed[segment->index].frame;
    Floats3 down = {-frame->x.z, -frame->y.z, -frame->z.z};
    Floats room = frame->origin.z - (float)check->checker->floor - margin;
    for (const BodyPart *part = segment->parts; part < segment->parts + segment->part_count;
         part++) {
        Floats depth = floats3_dot(down, floats3_of(part->bounds.centre)) +
                       floats3_dot(floats3_abs(down), floats3_of(part->bounds.half));
        for (unsigned near = floats_which(depth >= room); near &= check->open;) {
            unsigned lane = floats_take_lane(&near);
            if (solid_reaches(part, floats3_lane(&down, lane), room[lane]))
                record(check, lane, part->name, "floor");
        }
    }
}

static void check_surroundings(Check *check, const BodySegment *segment, Floats3 centre) {
    const CollisionChecker *checker = check->checker;
    if (!segment->part_count || !check->open)
        return;
    Floats margin =
        check->margin + checker->clearance + placement_stray(&check->arm, 0, segment, centre);
    check->at_tip = segment->index == checker->chain->axis_count;
    if (isfinite(checker->floor) &&
        (segment->index >= checker->first_floored || segment == &checker->attached))
        check_floor(check, segment, margin);
    if (checker->scene)
        check_scene(check, segment, centre, margin);
    check->at_tip = false;
}

/* Points have no thickness, and may rest on the floor; so here rounding counts for the arm. */
static void check_skeleton(Check *check) {
    const CollisionChecker *checker = check->checker;
    const Chain *chain = checker->chain;
    Floats least = (float)checker->floor + checker->clearance - check->margin;
    for (size_t i = chain->axis_count + 1; i--;) {
        const BodySegment *spot = &checker->body->skeleton[i];
        Floats3 at = floats_frame_point(&check->arm.placed[spot->index].frame,
                                        floats3_of(spot->bounds.centre));
        if (spot->index < checker->first_floored)
            continue;
        Floats height =
            at.z - placement_stray(&check->arm, checker->body->first_to_rise - 1, spot, at);
        check->at_tip = spot->index == chain->axis_count;
        for (unsigned low = floats_which(height < least); low &= check->open;)
            record(check, floats_take_lane(&low), spot->parts->name, "floor");
    }
    check->at_tip = false;
}

/* False if the two are far apart; otherwise sets the margin, and where `outer` is seen. */
static bool segments_near(Check *check, const BodySegment *inner, const BodySegment *outer,
                          Floats3 centre, Floats *margin, FloatsFrame *seen) {
    const FloatsFrame *frame = &check->arm.placed[inner->index].frame;
    *margin = check->margin + placement_stray(&check->arm, inner->index, outer, centre);
    Floats widest = *margin + check->checker->clearance;
    if (!sphere_nears_box(check, outer, centre, frame, &inner->bounds, widest))
        return false;
    *seen = floats_frame_between(frame, &check->arm.placed[outer->index].frame);
    return true;
}

static void check_self(Check *check) {
    const Body *body = check->checker->body;
    for (size_t i = 0; i < body->pair_count && check->open; i++) {
        const SegmentPair *pair = &body->pairs[i];
        Floats margin;
        FloatsFrame seen;
        if (!segments_near(check, &body->segments[pair->inner], &body->segments[pair->outer],
                           check->arm.placed[pair->outer].centre, &margin, &seen))
            continue;
        for (const PartPair *p = pair->pairs; p < pair->pairs + pair->pair_count; p++)
            check_solids(check, p->inner, p->outer, &seen,
                         margin + clearance_for(check->checker->clearance, p->home_gap));
    }
}

/* A load meets the surroundings, and every segment but its own. */
static void check_attached(Check *check) {
    const CollisionChecker *checker = check->checker;
    const BodySegment *load = &checker->attached;
    Floats3 centre =
        floats_frame_point(&check->arm.placed[load->index].frame, floats3_of(load->bounds.centre));
    check_surroundings(check, load, centre);
    for (size_t s = 0; s < load->index && check->open; s++) {
        const BodySegment *segment = &checker->body->segments[s];
        Floats margin;
        FloatsFrame seen;
        if (!segment->part_count || !segments_near(check, segment, load, centre, &margin, &seen))
            continue;
        for (size_t i = 0; i < segment->part_count; i++)
            for (size_t k = 0; k < load->part_count; k++)
                if (!is_mounted_on(checker, k, s))
                    check_solids(check, &segment->parts[i], &load->parts[k], &seen,
                                 margin + checker->attached_clearances[s]);
    }
}

VECTORISED static unsigned run_check(const CollisionChecker *checker, const Postures *postures,
                                     unsigned lanes, bool stops_at_first, Collision *collisions) {
    Check check;
    check.checker = checker;
    check.collisions = collisions;
    check.open = lanes;
    check.hit = 0;
    check.at_tip = false;
    check.stops_at_first = stops_at_first;
    check.margin = placement_init(&check.arm, checker->body, postures);

    if (checker->attached.part_count)
        check_attached(&check);
    for (size_t s = checker->chain->axis_count; s > 0; s--)
        check_surroundings(&check, &checker->body->segments[s], check.arm.placed[s].centre);
    if (checker->body->skeleton && isfinite(checker->floor))
        check_skeleton(&check);
    check_self(&check);
    return check.hit;
}

unsigned collision_lanes(const CollisionChecker *checker, const Postures *postures, unsigned lanes,
                         Collision collisions[FLOAT_LANES]) {
    return run_check(checker, postures, lanes, false, collisions);
}

bool collision_any(const CollisionChecker *checker, const Postures *postures) {
    return run_check(checker, postures, ALL_FLOAT_LANES, true, NULL);
}

/* Spare lanes repeat the last vector. */
static void load_lanes(const Chain *chain, const double *const *joints, size_t count,
                       Floats *lanes) {
    for (size_t lane = 0; lane < FLOAT_LANES; lane++) {
        const double *values = joints[lane < count ? lane : count - 1];
        for (size_t j = 0; j < chain->joint_count; j++)
            lanes[j][lane] = posture_value(&chain->joints[j], values[j]);
    }
}

unsigned collision_each(const CollisionChecker *checker, const double *const *joints, size_t count,
                        Collision collisions[FLOAT_LANES]) {
    Floats lanes[CHAIN_MAX_JOINTS];
    load_lanes(checker->chain, joints, count, lanes);
    return collision_lanes(checker, &(Postures){.joints = lanes}, (1U << count) - 1, collisions);
}

bool collision_at(const CollisionChecker *checker, const double *joints, Collision *collision) {
    Collision collisions[FLOAT_LANES];
    bool collides = collision_each(checker, &joints, 1, collisions);
    if (collides && collision)
        *collision = collisions[0];
    return collides;
}
