#include "solvers/robot/checker.h"

static const float mounting_gap = 0.005F; /* m, at home */

static void measure_attached(CollisionChecker *checker) {
    const Chain *chain = checker->chain;
    const BodySegment *load = &checker->attached;
    Frame frames[CHAIN_MAX_AXES];
    chain_forward(chain, chain->home, frames);
    const BodySegment *wrist = &checker->body->segments[checker->body->wrist];
    FloatFrame across = segment_between(frames, wrist->index, load->index);
    for (size_t i = 0; i < wrist->part_count; i++)
        for (size_t k = 0; k < load->part_count; k++)
            if (solids_are_within(&wrist->parts[i], &load->parts[k], &across, mounting_gap, NULL))
                checker->mounted |= UINT64_C(1) << k;
    for (size_t s = 0; s < load->index && checker->clearance > 0; s++) {
        const BodySegment *segment = &checker->body->segments[s];
        FloatFrame between = segment_between(frames, s, load->index);
        float gap = 2 * checker->clearance;
        for (size_t i = 0; i < segment->part_count; i++)
            for (size_t k = 0; k < load->part_count; k++)
                if (!is_mounted_on(checker, k, s))
                    gap = solids_gap(&segment->parts[i], &load->parts[k], &between, gap);
        checker->attached_clearances[s] = clearance_for(checker->clearance, gap);
    }
}

void collision_init(CollisionChecker *checker, const Body *body, const Scene *scene,
                    const BodyPart *attached, size_t attached_count, double clearance) {
    *checker = (CollisionChecker){.chain = body->chain,
                                  .body = body,
                                  .scene = scene,
                                  .floor = scene ? scene->floor : body->floor,
                                  .first_floored = scene ? 1 : body->first_to_rise,
                                  .clearance = (float)clearance};
    if (!attached_count)
        return;
    segment_init(&checker->attached, body->chain, body->chain->axis_count, attached,
                 attached_count);
    measure_attached(checker);
}

double collision_lever(const CollisionChecker *checker, size_t joint) {
    const Chain *chain = checker->chain;
    double lever = 0;
    for (size_t i = 0; i < chain->axis_count; i++) {
        float longest = checker->attached.levers[i];
        for (size_t s = i + 1; s <= chain->axis_count; s++)
            longest = fmaxf(longest, checker->body->segments[s].levers[i]);
        lever += chain->axes[i].joint == joint ? fabs(chain->axes[i].rate) * longest : 0;
    }
    return lever;
}
