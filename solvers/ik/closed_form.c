/* The target fixes the point where the last two axes meet. Where the second and third axes are
 * parallel, that point's offset along them gives the first angle, and the rest of the arm is a
 * triangle in their plane; other arms with a spherical wrist go to Pieper's solution. The wrist's
 * angles follow as Euler angles.
 *
 * Until the end, an angle is a unit vector (cos, sin): the whole turn about its axis. */
#include "solvers/ik/closed_form.h"

#include "solvers/dispatch.h"
#include "solvers/geometry/vector2.h"
#include "solvers/ik/pieper.h"

/* As shares of the arm's size. Files round their angles, so geometry holds only roughly. */
static const double geometry_slack = 1e-5, reach_slack = 1e-3, singular_gap = 1e-6;

static const Vector2 no_turn = {1, 0};

typedef struct {
    const Axis *axes;
    double size;
    Frame flange;   /* the last axis's frame, in the first's */
    Vector3 centre; /* where the last two axes meet, likewise */
    Vector2 turns[CLOSED_FORM_JOINTS];
    size_t count;
    bool singular;
    Vector2 found[CLOSED_FORM_MAX_CANDIDATES][CLOSED_FORM_JOINTS];
} Solver;

/* Where an axis passes the previous one: how far along itself, and along that one. */
static double crossing(const Axis *axis) {
    return axis->shift.y / axis->tilt_sine;
}

static double previous_crossing(const Axis *axis) {
    return axis->shift.z + crossing(axis) * axis->tilt_cosine;
}

static bool is_coaxial(const Axis *axis, double slack) {
    return fabs(axis->tilt_sine) < 1e-3 && hypot(axis->shift.x, axis->shift.y) < slack;
}

static bool is_parallel(const Axis *axis) {
    return fabs(axis->tilt_sine) < geometry_slack;
}

static bool meets_previous(const Axis *axis, double slack) {
    return fabs(axis->tilt_sine) > 1e-3 && fabs(axis->shift.x) < slack;
}

static bool has_planar_elbow(const Axis *axes) {
    return fabs(axes[1].tilt_sine) > 1e-3 && is_parallel(&axes[2]);
}

static bool has_spherical_wrist(const Axis *axes, double slack) {
    return meets_previous(&axes[4], slack) &&
           fabs(previous_crossing(&axes[5]) - crossing(&axes[4])) < slack;
}

bool closed_form_suits(const Arm *arm) {
    const Chain *chain = &arm->chain;
    const Axis *axes = chain->axes;
    double slack = geometry_slack * arm->reach.length;
    if (chain->axis_count != CLOSED_FORM_JOINTS || chain->joint_count != CLOSED_FORM_JOINTS)
        return false;
    for (size_t i = 0; i < CLOSED_FORM_JOINTS; i++)
        if (axes[i].prismatic || fabs(axes[i].rate) != 1 || (i && is_coaxial(&axes[i], slack)))
            return false;
    bool three_parallel =
        has_planar_elbow(axes) && is_parallel(&axes[3]) && fabs(axes[4].tilt_sine) > 1e-3;
    return meets_previous(&axes[5], slack) && (three_parallel || has_spherical_wrist(axes, slack));
}

static void turn_axes(Vector3 *a, Vector3 *b, Vector2 turn) {
    Vector3 turned = vector3_add(vector3_scale(*a, turn.x), vector3_scale(*b, turn.y));
    *b = vector3_subtract(vector3_scale(*b, turn.x), vector3_scale(*a, turn.y));
    *a = turned;
}

static Frame advanced(Frame frame, const Axis *axis, Vector2 turn) {
    frame.origin = frame_point(&frame, axis->shift);
    turn_axes(&frame.y, &frame.z, (Vector2){axis->tilt_cosine, axis->tilt_sine});
    turn_axes(&frame.x, &frame.y, turn);
    return frame;
}

static Vector2 flat(Vector3 v) {
    return (Vector2){v.x, v.y};
}

/* The turn that takes one direction to another; none if either is lost in rounding. */
static Vector2 turn_between(Vector2 from, Vector2 to) {
    Vector2 turn = vector2_into(to, from);
    double length = vector2_length(turn);
    return length > 1e-30 ? vector2_scale(turn, 1 / length) : no_turn;
}

static Vector2 with_cosine(double cosine, double side) {
    cosine = clamp(cosine, -1, 1);
    return (Vector2){cosine, side * sqrt(1 - cosine * cosine)};
}

static void keep_turns(Solver *solver) {
    for (size_t i = 0; i < CLOSED_FORM_JOINTS; i++)
        solver->found[solver->count][i] = solver->turns[i];
    solver->count++;
}

/* Sets the last three turns, given the fourth axis's frame before its turn. Returns it after. */
static Frame solve_wrist(Solver *solver, Frame forearm, double side) {
    const Axis *axes = solver->axes;
    Vector3 last = frame_unrotate(&forearm, solver->flange.z);
    solver->singular |= vector2_squared(flat(last)) < square(singular_gap);
    solver->turns[4] = with_cosine((axes[4].tilt_cosine * axes[5].tilt_cosine - last.z) /
                                       (axes[4].tilt_sine * axes[5].tilt_sine),
                                   side);
    Frame wrist = advanced(advanced(FRAME_IDENTITY, &axes[4], solver->turns[4]), &axes[5], no_turn);
    solver->turns[3] = turn_between(flat(wrist.z), flat(last));
    turn_axes(&forearm.x, &forearm.y, solver->turns[3]);
    Vector3 roll = frame_unrotate(&wrist, frame_unrotate(&forearm, solver->flange.x));
    solver->turns[5] = flat(roll);
    return forearm;
}

/* The fourth axis's frame before its turn, from the second's before its own. */
static Frame forearm_of(const Solver *solver, Frame shoulder, Vector2 second, Vector2 third) {
    turn_axes(&shoulder.x, &shoulder.y, second);
    return advanced(advanced(shoulder, &solver->axes[2], third), &solver->axes[3], no_turn);
}

static Frame shoulder_of(const Solver *solver) {
    return advanced(advanced(FRAME_IDENTITY, &solver->axes[0], solver->turns[0]), &solver->axes[1],
                    no_turn);
}

static void add_wrists(Solver *solver, const Frame *shoulder) {
    Frame forearm = forearm_of(solver, *shoulder, solver->turns[1], solver->turns[2]);
    for (int side = -1; side <= 1; side += 2) {
        solve_wrist(solver, forearm, side);
        keep_turns(solver);
    }
}

/* Sets the first turn so that the centre lies `offset` along the second axis. */
static bool solve_waist(Solver *solver, double offset, double side) {
    const Axis *second = &solver->axes[1];
    Vector2 centre = flat(solver->centre);
    double across =
        second->shift.y +
        (second->tilt_cosine * (solver->centre.z - second->shift.z) - offset) / second->tilt_sine;
    double radius = vector2_length(centre);
    solver->singular |= radius < singular_gap * solver->size;
    double along = side * sqrt(clamp(radius * radius - across * across, 0, INFINITY));
    solver->turns[0] = turn_between((Vector2){along, across}, centre);
    return fabs(across) <= radius + reach_slack * solver->size;
}

/* Sets the second and third turns so that `hold`, in the third axis's frame, comes to `point`. */
static bool solve_elbow(Solver *solver, const Frame *shoulder, Vector3 hold, Vector3 point,
                        double side) {
    double sense = copysign(1, solver->axes[2].tilt_cosine);
    Vector2 upper = flat(solver->axes[2].shift), lower = {hold.x, sense * hold.y};
    Vector2 span = flat(frame_unrotate(shoulder, vector3_subtract(point, shoulder->origin)));
    double a = vector2_length(upper), b = vector2_length(lower), c = vector2_length(span);
    double slack = reach_slack * solver->size;
    if (c > a + b + slack || c < fabs(a - b) - slack)
        return false;
    solver->singular |= b < singular_gap * solver->size || c < singular_gap * solver->size;
    Vector2 bend = vector2_turned(with_cosine((c * c - a * a - b * b) / (2 * a * b), side),
                                  turn_between(lower, upper));
    solver->turns[2] = (Vector2){bend.x, sense * bend.y};
    solver->turns[1] = turn_between(vector2_add(upper, vector2_turned(lower, bend)), span);
    return true;
}

/* With three parallel axes the wrist comes first, since their turns only add up. `hand` is the
 * centre in the fourth axis's frame. */
static void add_offset_wrists(Solver *solver, const Frame *shoulder, Vector3 hand) {
    Frame straight = forearm_of(solver, *shoulder, no_turn, no_turn);
    for (int flip = -1; flip <= 1; flip += 2) {
        Frame fourth = solve_wrist(solver, straight, flip);
        Vector3 point = vector3_subtract(solver->centre, frame_rotate(&fourth, hand));
        for (int side = -1; side <= 1; side += 2) {
            if (!solve_elbow(solver, shoulder, solver->axes[3].shift, point, side))
                break;
            Frame forearm = forearm_of(solver, *shoulder, solver->turns[1], solver->turns[2]);
            solver->turns[3] = flat(frame_unrotate(&forearm, fourth.x));
            keep_turns(solver);
        }
    }
}

static void solve_planar(Solver *solver, Vector3 hand, Vector3 hold) {
    const Axis *axes = solver->axes;
    bool spherical = has_spherical_wrist(axes, geometry_slack * solver->size);
    for (int waist = -1; waist <= 1; waist += 2) {
        if (!solve_waist(solver, axes[2].shift.z + axes[2].tilt_cosine * hold.z, waist))
            return;
        Frame shoulder = shoulder_of(solver);
        if (!spherical)
            add_offset_wrists(solver, &shoulder, hand);
        for (int side = -1; spherical && side <= 1; side += 2)
            if (solve_elbow(solver, &shoulder, hold, solver->centre, side))
                add_wrists(solver, &shoulder);
    }
}

static void solve_general(Solver *solver, Vector3 hold) {
    PieperArms arms = pieper_solve(solver->axes, solver->size, hold, solver->centre);
    solver->singular = arms.singular;
    for (size_t i = 0; i < arms.count; i++) {
        for (size_t k = 0; k < 3; k++)
            solver->turns[k] = direction_of(arms.angles[i][k]);
        Frame shoulder = shoulder_of(solver);
        add_wrists(solver, &shoulder);
    }
}

/* atan2 to 1e-9 that a compiler can vectorise: the series for a quarter of the angle. */
static double angle_of(Vector2 turn) {
    double half = turn.y / (vector2_length(turn) + fabs(turn.x) + 1e-300);
    double t = half / (1 + sqrt(1 + half * half)), sum = 0;
#pragma GCC unroll 11
    for (int power = 21; power > 0; power -= 2)
        sum = 1.0 / power - t * t * sum;
    double sense = copysign(1, turn.x);
    return sense * 4 * t * sum + (1 - sense) * copysign(M_PI_2, turn.y);
}

VECTORISED void closed_form_solve(const IkProblem *problem, const Frame *target,
                                  Candidates *found) {
    const Chain *chain = &problem->arm->chain;
    const Axis *axes = chain->axes;
    Solver solver;
    solver.axes = axes;
    solver.size = problem->arm->reach.length;
    solver.count = 0;
    solver.singular = false;
    Frame tip = frame_between(&chain->base, target), from_tip = frame_inverse(&problem->tip);
    solver.flange = frame_compose(&tip, &from_tip);
    solver.centre = frame_point(&solver.flange, (Vector3){0, 0, crossing(&axes[5])});
    Frame fifth = advanced(FRAME_IDENTITY, &axes[4], no_turn);
    Frame fourth = advanced(FRAME_IDENTITY, &axes[3], no_turn);
    Vector3 hand = frame_point(&fifth, (Vector3){0, 0, previous_crossing(&axes[5])});
    if (has_planar_elbow(axes))
        solve_planar(&solver, hand, frame_point(&fourth, hand));
    else
        solve_general(&solver, frame_point(&fourth, hand));

    found->count = solver.count;
    found->singular = solver.singular;
    for (size_t i = 0; i < solver.count; i++)
        for (size_t j = 0; j < CLOSED_FORM_JOINTS; j++)
            found->joints[i][j] = (angle_of(solver.found[i][j]) - axes[j].angle) * axes[j].rate;
}
