/* A rotation keeps the points of its axis in place. So a string from any point of one revolute axis
 * to any point of the next keeps its length as the arm moves, but for the travel of prismatic
 * joints. Every such string bounds the reach, and the shortest does so best. */
#include "solvers/robot/reach.h"

#include "solvers/scalar.h"

enum {
    PULLS = 200
};

typedef struct {
    Vector3 start, direction;
    double along;
} Bead;

static Vector3 bead_position(const Bead *bead) {
    return vector3_add(bead->start, vector3_scale(bead->direction, bead->along));
}

/* One pass of reweighted least squares, a tridiagonal system in the beads' slides. */
static void pull_string(Bead *beads, size_t count, double smoothing) {
    double diagonal[CHAIN_MAX_AXES] = {0}, coupling[CHAIN_MAX_AXES] = {0};
    double slide[CHAIN_MAX_AXES + 1] = {0};
    for (size_t i = 0; i + 1 < count; i++) {
        Vector3 span = vector3_subtract(bead_position(&beads[i + 1]), bead_position(&beads[i]));
        double weight = 1 / (vector3_length(span) + smoothing);
        /* The excess keeps the system regular when all axes are parallel. */
        diagonal[i] += 1.0001 * weight;
        diagonal[i + 1] += 1.0001 * weight;
        coupling[i] = -weight * vector3_dot(beads[i].direction, beads[i + 1].direction);
        slide[i] += weight * vector3_dot(span, beads[i].direction);
        slide[i + 1] -= weight * vector3_dot(span, beads[i + 1].direction);
    }
    for (size_t i = 1; i < count; i++) {
        double factor = coupling[i - 1] / diagonal[i - 1];
        diagonal[i] -= factor * coupling[i - 1];
        slide[i] -= factor * slide[i - 1];
    }
    for (size_t i = count; i--;) {
        slide[i] = (slide[i] - coupling[i] * slide[i + 1]) / diagonal[i];
        beads[i].along += slide[i];
    }
}

static double string_length(const Bead *beads, size_t count) {
    double length = 0;
    for (size_t i = 1; i < count; i++)
        length += vector3_distance(bead_position(&beads[i - 1]), bead_position(&beads[i]));
    return length;
}

Reach reach_measure(const Chain *chain) {
    Bead beads[CHAIN_MAX_AXES];
    size_t count = 0;
    double travel = 0;
    Frame frame = FRAME_IDENTITY;
    for (size_t i = 0; i < chain->axis_count; i++) {
        const Axis *axis = &chain->axes[i];
        Range limits = chain->joints[axis->joint].limits;
        axis_advance(axis, range_middle(limits), &frame);
        if (!axis->prismatic)
            beads[count++] = (Bead){frame.origin, frame.z, 0};
        else if (axis->rate != 0)
            travel += fabs(axis->rate) * (limits.upper - limits.lower) / 2;
    }
    if (!count)
        beads[count++] = (Bead){frame.origin, frame.z, 0};

    double slack_length = string_length(beads, count);
    for (int pull = 0; pull < PULLS && slack_length > 1e-12; pull++)
        pull_string(beads, count, slack_length * pow(1e-7, (double)pull / PULLS));
    double length = string_length(beads, count);
    Vector3 wrist = vector3_subtract(bead_position(&beads[count - 1]), frame.origin);
    return (Reach){.centre = bead_position(&beads[0]),
                   .radius = length + travel,
                   .length = length + (2 * travel <= ENDLESS_TRAVEL ? travel : 1),
                   .wrist = frame_unrotate(&frame, wrist)};
}
