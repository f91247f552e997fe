#include "solvers/robot/body.h"

#include "solvers/random.h"

enum {
    SAMPLED_POSTURES = 1000,
    MOST_DROPPED = 1000 /* bounds the time; further pairs stay, which is safe */
};

static const float widest_home_gap = 1;
static const double longest_travel = 1e6; /* stands for an unlimited slide's */

static double travel_of(const Chain *chain, const Axis *axis) {
    Range limits = chain->joints[axis->joint].limits;
    double furthest = fmin(fmax(fabs(limits.lower), fabs(limits.upper)), longest_travel);
    return axis->prismatic ? fabs(axis->rate) * furthest : 0;
}

/* A point is no further from an axis than the way to it along the chain. */
static void measure_levers(BodySegment *segment, const Chain *chain) {
    Vector3 centre = vector3_abs(float3_widen(segment->bounds.centre));
    Vector3 corner = vector3_add(centre, float3_widen(segment->bounds.half));
    double from_axis = fmin(hypot(corner.x, corner.y), hypot(centre.x, centre.y) + segment->radius);
    double from_origin = vector3_length(centre) + segment->radius;
    for (size_t i = segment->index; i--;) {
        const Axis *axis = &chain->axes[i];
        segment->levers[i] = axis->prismatic ? 1 : (float)from_axis;
        from_origin += travel_of(chain, axis);
        from_axis = from_origin + hypot(axis->shift.x, axis->shift.y);
        from_origin += vector3_length(axis->shift);
    }
}

static double furthest_from(const BodyPart *part, Vector3 point) {
    Vector3 offset = vector3_subtract(float3_widen(part->bounds.centre), point);
    double corner =
        vector3_length(vector3_add(vector3_abs(offset), float3_widen(part->bounds.half)));
    if (!part->tree)
        return corner;
    const SphereNode *top = &part->tree->nodes[1];
    double furthest = 0;
    for (unsigned lanes = top->filled; lanes;) {
        unsigned lane = floats_take_lane(&lanes);
        Vector3 centre = float3_widen(floats3_lane(&top->centre, lane));
        furthest = fmax(furthest, vector3_distance(centre, point) + top->radius[lane]);
    }
    return fmin(corner, furthest);
}

void segment_init(BodySegment *segment, const Chain *chain, size_t index, const BodyPart *parts,
                  size_t count) {
    *segment = (BodySegment){.parts = parts, .part_count = count, .index = index};
    if (count) {
        Extent extent = EXTENT_EMPTY;
        for (size_t i = 0; i < count; i++)
            extent_add(&extent, float3_widen(parts[i].bounds.centre),
                       float3_widen(parts[i].bounds.half));
        segment->bounds = extent_box(&extent);
    }
    Vector3 centre = float3_widen(segment->bounds.centre);
    for (size_t i = 0; i < count; i++)
        segment->radius = fmaxf(segment->radius, (float)furthest_from(&parts[i], centre));
    measure_levers(segment, chain);
}

static bool pair_up(Body *body, Arena *arena, const BodySegment *inner, const BodySegment *outer,
                    PairIsExempt *is_exempt, const void *context) {
    if (!inner->part_count || !outer->part_count)
        return true;
    SegmentPair pair = {
        inner->index, outer->index,
        arena_alloc(arena, inner->part_count * outer->part_count * sizeof(PartPair)), 0};
    if (!pair.pairs)
        return false;
    for (const BodyPart *a = inner->parts; a < inner->parts + inner->part_count; a++)
        for (const BodyPart *b = outer->parts; b < outer->parts + outer->part_count; b++)
            if (!is_exempt(context, &(PlacedPart){*a, inner->index},
                           &(PlacedPart){*b, outer->index}))
                pair.pairs[pair.pair_count++] = (PartPair){a, b, widest_home_gap};
    if (pair.pair_count)
        body->pairs[body->pair_count++] = pair;
    return true;
}

/* Until an axis tilts or lifts the arm, its segments stay at one height. */
static size_t first_to_rise(const Chain *chain) {
    size_t i = 0;
    for (Frame frame = chain->base; i < chain->axis_count; i++) {
        axis_advance(&chain->axes[i], 0, &frame);
        double rise = chain->axes[i].prismatic ? fabs(frame.z.z) : hypot(frame.z.x, frame.z.y);
        if (rise > 1e-4)
            break;
    }
    return i + 1;
}

bool body_init(Body *body, Arena *arena, const Chain *chain, const PlacedPart *parts, size_t count,
               PairIsExempt *is_exempt, const void *context) {
    size_t segments = chain->axis_count + 1;
    *body = (Body){.chain = chain,
                   .wrist = chain->axis_count - 1,
                   .segments = arena_alloc(arena, segments * sizeof(BodySegment)),
                   .pairs = arena_alloc(arena, segments * segments / 2 * sizeof(SegmentPair)),
                   .floor = -INFINITY,
                   .first_to_rise = first_to_rise(chain),
                   .size = vector3_length(chain->base.origin) + vector3_length(chain->tip.origin)};
    BodyPart *next = arena_alloc(arena, (count + 1) * sizeof *next);
    if (!body->segments || !body->pairs || !next)
        return false;
    double widest = 0;
    for (size_t index = 0; index < segments; index++) {
        BodyPart *first = next;
        for (size_t i = 0; i < count; i++)
            if (parts[i].segment == index)
                *next++ = parts[i].part;
        BodySegment *segment = &body->segments[index];
        segment_init(segment, chain, index, first, (size_t)(next - first));
        widest =
            fmax(widest, vector3_length(float3_widen(segment->bounds.centre)) + segment->radius);
        body->size += index ? vector3_length(chain->axes[index - 1].shift) : 0;
    }
    body->size += widest;
    /* The hand collides most often, so its pairs come first. */
    for (size_t outer = segments; outer-- > 1;)
        for (size_t inner = 0; inner < outer; inner++)
            if (!pair_up(body, arena, &body->segments[inner], &body->segments[outer], is_exempt,
                         context))
                return false;
    return true;
}

bool body_add_skeleton(Body *body, Arena *arena, const char *const *names) {
    const Chain *chain = body->chain;
    size_t count = chain->axis_count + 1;
    BodySegment *skeleton = arena_alloc(arena, count * sizeof *skeleton);
    BodyPart *points = arena_alloc(arena, count * sizeof *points);
    if (!skeleton || !points)
        return false;
    for (size_t i = 0; i < count; i++) {
        bool is_tip = i == chain->axis_count;
        Shape point = {.kind = SHAPE_SPHERE, .pose = is_tip ? chain->tip : FRAME_IDENTITY};
        points[i] = solid_of_shape(names[i], &point);
        segment_init(&skeleton[i], chain, is_tip ? i : i + 1, &points[i], 1);
    }
    body->skeleton = skeleton;
    return true;
}

FloatFrame segment_between(const Frame *frames, size_t inner, size_t outer) {
    Frame between =
        inner ? frame_between(&frames[inner - 1], &frames[outer - 1]) : frames[outer - 1];
    return float_frame_from(&between);
}

static bool always_within(const Chain *chain, const SegmentPair *segments, const PartPair *pair,
                          float margin) {
    Random random = {1};
    for (int sample = 0; sample < SAMPLED_POSTURES; sample++) {
        double joints[CHAIN_MAX_JOINTS];
        Frame frames[CHAIN_MAX_AXES];
        for (size_t j = 0; j < chain->joint_count; j++) {
            Range range = range_to_sample(&chain->joints[j], chain->joints[j].limits);
            joints[j] = random_between(&random, range.lower, range.upper);
        }
        chain_forward(chain, joints, frames);
        FloatFrame between = segment_between(frames, segments->inner, segments->outer);
        if (!solids_are_within(pair->inner, pair->outer, &between, margin, NULL))
            return false;
    }
    return true;
}

void body_drop_touching_pairs(Body *body, PairIsDropped *report, void *context) {
    const Chain *chain = body->chain;
    float touching = (float)(1e-5 * body->size);
    size_t segments_kept = 0, dropped = 0;
    for (size_t s = 0; s < body->pair_count; s++) {
        SegmentPair segments = body->pairs[s];
        size_t kept = 0;
        for (size_t i = 0; i < segments.pair_count; i++) {
            PartPair pair = segments.pairs[i];
            float overlap = touching - pair.inner->excess - pair.outer->excess;
            bool drops = dropped < MOST_DROPPED && always_within(chain, &segments, &pair, touching);
            dropped += drops;
            if (!drops)
                segments.pairs[kept++] = pair;
            else if (report)
                report(context, &pair, always_within(chain, &segments, &pair, overlap));
        }
        segments.pair_count = kept;
        if (kept)
            body->pairs[segments_kept++] = segments;
    }
    body->pair_count = segments_kept;
}

void body_measure_home_gaps(Body *body) {
    Frame frames[CHAIN_MAX_AXES];
    chain_forward(body->chain, body->chain->home, frames);
    for (SegmentPair *s = body->pairs; s < body->pairs + body->pair_count; s++) {
        FloatFrame between = segment_between(frames, s->inner, s->outer);
        for (PartPair *pair = s->pairs; pair < s->pairs + s->pair_count; pair++)
            pair->home_gap = solids_gap(pair->inner, pair->outer, &between, widest_home_gap);
    }
}

double body_base_height(const Body *body) {
    const BodySegment *base = body->segments;
    double height = base->part_count ? INFINITY : 0;
    for (const BodyPart *part = base->parts; part < base->parts + base->part_count; part++)
        height = fmin(height, part->excess - solid_extreme(part, (Vector3){0, 0, -1}));
    return round(height * 1e4) / 1e4 + 0; /* the sum turns -0 into 0 */
}
