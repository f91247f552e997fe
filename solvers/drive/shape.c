#include "solvers/drive/shape.h"

/* Continuous acceleration asks for m[i-1] + 4 m[i] + m[i+1] = 3 (p[i+1] - p[i-1]). Each sweep at
 * least halves the error. */
void shape_fit_spline(Moving *knots, size_t count) {
    for (int sweep = 0; sweep < 50; sweep++) {
        for (size_t i = 0; i < count; i++) {
            const Moving *before = &knots[i ? i - 1 : count - 1];
            const Moving *after = &knots[i + 1 < count ? i + 1 : 0];
            Vector2 span = vector2_scale(vector2_subtract(after->place, before->place), 3);
            Vector2 others = vector2_add(before->velocity, after->velocity);
            knots[i].velocity = vector2_scale(vector2_subtract(span, others), 0.25);
        }
    }
}

static Moving spline_at(const PathShape *shape, double laps) {
    double legs = (laps - floor(laps)) * (double)shape->knot_count;
    size_t leg = (size_t)clamp(legs, 0, (double)shape->knot_count - 1);
    size_t next = leg + 1 < shape->knot_count ? leg + 1 : 0;
    return cubic_between(shape->knots[leg], shape->knots[next], legs - (double)leg);
}

/* `phase` is the cosine and sine of 2 pi laps. Only the direction of the velocity is meant. */
static Moving formula_at(const PathShape *shape, double laps, Vector2 phase) {
    double c = phase.x, s = phase.y, c2 = c * c - s * s, s2 = 2 * s * c;
    switch (shape->kind) {
    case SHAPE_CIRCLE:
        return (Moving){{c, s}, {-s, c}};
    case SHAPE_FIGURE_EIGHT:
        return (Moving){{s / 2, s2 / 2}, {c, 2 * c2}};
    case SHAPE_LEMNISCATE: {
        double x = c / (2 + 2 * s * s);
        return (Moving){{x, x * s}, {s * (s * s - 3), 1 - 3 * s * s}};
    }
    case SHAPE_S_CURVE:
        return (Moving){{laps, s + s2 / 6}, {1 / (2 * M_PI), c + c2 / 3}};
    default:
        return spline_at(shape, laps);
    }
}

static Vector2 place_in_frame(const PathShape *shape, Vector2 axis, Vector2 vector) {
    return vector2_turned((Vector2){vector.x * shape->scale.x, vector.y * shape->scale.y}, axis);
}

/* The angle from one direction to another. Neighbouring samples are close, and there a series is
 * exact to 1e-13 at a fifth of the cost of atan2. */
static double angle_from(Vector2 from, Vector2 to) {
    double along = vector2_dot(from, to), across = vector2_cross(from, to);
    if (!(fabs(across) < 0.1 * along))
        return atan2(across, along);
    double t = across / along, t2 = t * t, t4 = t2 * t2;
    return t * ((1 - t2 * (1.0 / 3)) +
                t4 * ((1.0 / 5 - t2 * (1.0 / 7)) + t4 * (1.0 / 9 - t2 * (1.0 / 11))));
}

void shape_sample(const PathShape *shape, double time, double step, size_t count,
                  PlanarPose *poses) {
    double frequency = 1 / shape->period, theta = 0;
    Vector2 axis = direction_of(shape->origin.theta), heading = {1, 0}, phase = {1, 0};
    Vector2 advance = direction_of(2 * M_PI * frequency * step);
    for (size_t k = 0; k < count; k++) {
        double now = time + (double)k * step, laps = now > 0 ? now * frequency : 0;
        phase = k && now > step ? vector2_turned(phase, advance)
                                : direction_of(2 * M_PI * (laps - floor(laps)));
        Moving unit = formula_at(shape, laps, phase);
        Vector2 place = place_in_frame(shape, axis, unit.place);
        Vector2 velocity = place_in_frame(shape, axis, unit.velocity);
        if (velocity.x != 0 || velocity.y != 0) {
            theta = wrap_angle(theta + angle_from(heading, velocity));
            heading = velocity;
        }
        poses[k] = (PlanarPose){shape->origin.x + place.x, shape->origin.y + place.y, theta};
    }
}
