#include "solvers/drive/parking.h"

#include "solvers/drive/manoeuvre.h"

/* Shares of the tolerance: what each move aims for, and what is not worth another. */
static const double aim_share = 0.2, fair_share = 0.7;

static const double longest_rest = 3;   /* s for a noisy estimate to settle */
static const double longest_stage = 20; /* s, near the goal */
static const double alike = 0.01;       /* m */
static const double most_turning = 2.5 * M_PI;

/* A try that starts further off than the first (m) is not counted. A parked robot takes a move
 * under the other two (m and rad) for a jump of its localisation. */
static const double vicinity = 0.4, largest_jump = 0.15, largest_twist = 0.5;

enum {
    MOST_TRIES = 6
};

/* A turn on the spot and then a straight drive, which bring the origin to the goal. */
typedef struct {
    double turn, drive;
    Vector2 miss; /* what is left with neither, forwards and to the left */
    bool possible;
    bool close; /* the turning centre is so near its target that the bearing means little */
} Approach;

static Approach approach_of(const Parking *parking, const Situation *situation, bool backs) {
    Vector2 heading = direction_of(-situation->origin.theta), lever = situation->offset;
    Vector2 target =
        vector2_add(vector2_turned(pose_offset(situation->origin, parking->goal), heading), lever);
    /* A final heading fixes where the turning centre has to be. */
    if (situation->trajectory->ends_facing) {
        double turn = pose_turn(situation->origin, parking->goal);
        target = vector2_subtract(target, vector2_turned(lever, direction_of(turn)));
        lever = (Vector2){0, 0};
    }
    double room = vector2_dot(target, target) - square(lever.y);
    Vector2 in_line = {(backs ? -1 : 1) * sqrt(fmax(room, 0)), lever.y};
    return (Approach){.turn = atan2(vector2_cross(in_line, target), vector2_dot(in_line, target)),
                      .drive = in_line.x - lever.x,
                      .miss = vector2_subtract(target, lever),
                      .possible = room >= 0,
                      .close = vector2_length(target) < vector2_length(lever) +
                                                            situation->tolerance.position +
                                                            2 * situation->spread};
}

/* Reversing is for short distances: sensors look ahead. */
static bool may_drive(const Situation *situation, double distance) {
    return distance > 2 * situation->config->limits.v_min;
}

static bool is_usable(const Situation *situation, Approach approach) {
    return approach.possible &&
           may_drive(situation, approach.drive + aim_share * situation->tolerance.position);
}

static ParkingStage plan(Parking *parking, const Situation *situation) {
    Approach ahead = approach_of(parking, situation, false);
    Approach astern = approach_of(parking, situation, true);
    Vector2 miss = ahead.miss;
    double tolerance = situation->tolerance.position;
    double fair = fmax(fair_share * tolerance - situation->spread, aim_share * tolerance);
    /* Before the robot has first rested its pose estimate is at its worst, so it does not yet turn
     * round for a small miss. */
    fair = parking->tries ? fair : fair_share * tolerance + situation->spread;
    parking->backs = fabs(astern.turn) < fabs(ahead.turn);
    if (fabs(miss.y) < fair && may_drive(situation, miss.x))
        return PARKING_DRIVE;
    if (vector2_length(miss) < fair)
        return PARKING_FACE;
    if (!is_usable(situation, parking->backs ? astern : ahead))
        parking->backs = !parking->backs;
    return is_usable(situation, parking->backs ? astern : ahead) ? PARKING_AIM : PARKING_LEAVE;
}

/* A small overshoot counts as there too, or coarse wheels would hunt round the target. */
static bool is_done(double error, double aim, double last_command, double near) {
    return fabs(error) < aim || (error * last_command < 0 && fabs(error) < near);
}

GoalTolerance parking_miss(const Situation *situation, PlanarPose goal) {
    return (GoalTolerance){
        pose_distance(situation->origin, goal),
        situation->trajectory->ends_facing ? fabs(pose_turn(situation->origin, goal)) : 0};
}

static ParkingStage judge(Parking *parking, const Situation *situation) {
    GoalTolerance miss = parking_miss(situation, parking->goal), allowed = situation->tolerance;
    double doubt = 2.5 * situation->spread;
    /* Until delayed commands and slow motors have run out, being there is only a forecast. */
    bool rests =
        pose_distance(situation->present, situation->origin) < aim_share * allowed.position &&
        fabs(pose_turn(situation->present, situation->origin)) < allowed.heading / 2;
    bool sure = fabs(miss.position - allowed.position) > doubt &&
                (doubt < allowed.position / 2 || miss.position > allowed.position);
    if (!situation->can_stop || !((rests && sure) || parking->waited > longest_rest))
        return PARKING_REST;

    bool faces = miss.heading < allowed.heading;
    /* Two tries that miss by as much show the base's precision, and another might end worse. */
    bool stagnates = parking->tries > 1 && (faces || miss.position > allowed.position) &&
                     miss.position > 0.7 * parking->best && miss.position < parking->best + alike;
    bool last = stagnates || parking->tries >= MOST_TRIES || parking->turned > most_turning;
    double margin = last ? 0 : fmin(doubt, allowed.position / 2);
    if (faces && miss.position + margin < allowed.position)
        return PARKING_ARRIVED;
    if (last)
        return PARKING_GAVE_UP;
    parking->best = (float)(parking->tries ? fmin(parking->best, miss.position) : miss.position);
    parking->tries++;
    return PARKING_PLAN;
}

static ParkingStage hold(Parking *parking, const Situation *situation) {
    GoalTolerance miss = parking_miss(situation, parking->goal), allowed = situation->tolerance;
    double noise = 3 * situation->noise;
    if (miss.position > fmax(allowed.position, parking->best + largest_jump) + noise ||
        miss.heading > allowed.heading + largest_twist + noise) {
        *parking = parking_start(parking->goal);
        return PARKING_PLAN;
    }
    bool within =
        miss.position + 2 * situation->spread < allowed.position && miss.heading < allowed.heading;
    return within ? PARKING_ARRIVED : (ParkingStage)parking->stage;
}

/* Straight on for the last of the way, where the bearing would swing round. */
static Control drive(const Situation *situation, Approach approach) {
    if (approach.close || fabs(approach.miss.y) < aim_share * situation->tolerance.position)
        return (Control){manoeuvre_driving(situation, approach.miss.x), 0};
    return manoeuvre_towards(situation, manoeuvre_driving(situation, approach.drive),
                             approach.turn);
}

/* Returns the next stage or, if this one goes on, sets the motion. */
static ParkingStage work(Parking *parking, const Situation *situation, Control *motion) {
    ParkingStage stage = (ParkingStage)parking->stage;
    if (stage >= PARKING_ARRIVED)
        return hold(parking, situation);
    Approach approach = approach_of(parking, situation, parking->backs);
    double aim = aim_share * situation->tolerance.position, length = vector2_length(approach.miss);
    double turn = pose_turn(situation->origin, parking->goal);
    Control last = situation->previous;
    if (length > vicinity + situation->tolerance.position)
        parking->waited = parking->turned = parking->tries = 0;
    bool overdue = parking->waited > longest_stage || parking->turned > most_turning + 2 * M_PI;
    switch (stage) {
    case PARKING_PLAN:
        return plan(parking, situation);
    case PARKING_LEAVE:
        if (overdue || length > 2 * vector2_length(situation->offset) + 5 * aim)
            return overdue ? PARKING_FACE : PARKING_PLAN;
        motion->v = manoeuvre_driving(situation, vector2_length(situation->offset) + 5 * aim);
        return stage;
    case PARKING_AIM: {
        /* With a long way to go, the robot need not finish turning before it sets off. */
        bool has_run_up = fabs(approach.drive) > situation_reach(situation, 0.25) + 10 * aim;
        bool in_line = fabs(approach.turn) < 1 && fabs(approach.miss.y) < aim;
        if (overdue || in_line || is_done(approach.turn, has_run_up ? 0.6 : 0.02, last.omega, 0.1))
            return PARKING_DRIVE;
        motion->omega = manoeuvre_steering(situation, approach.turn);
        return stage;
    }
    case PARKING_DRIVE:
        if (overdue || is_done(approach.miss.x, aim, last.v, 10 * aim) ||
            !may_drive(situation, approach.miss.x))
            /* Far off, as after a jump of the map, it is not worth turning to the final heading. */
            return length > 10 * aim + largest_jump / 3 && !overdue ? PARKING_REST : PARKING_FACE;
        *motion = drive(situation, approach);
        return stage;
    case PARKING_FACE:
        if (parking->waited > longest_stage || !situation->trajectory->ends_facing ||
            is_done(turn, situation->tolerance.heading / 2, last.omega, 0.1))
            return PARKING_REST;
        motion->omega = manoeuvre_steering(situation, turn);
        return stage;
    default:
        return judge(parking, situation);
    }
}

Parking parking_last_try(PlanarPose goal) {
    return (Parking){.goal = goal, .stage = PARKING_FACE, .tries = MOST_TRIES};
}

Control parking_update(Parking *parking, const Situation *situation, PlanarPose goal) {
    bool turned = situation->trajectory->ends_facing &&
                  fabs(pose_turn(parking->goal, goal)) > situation->tolerance.heading / 2;
    if (turned || pose_distance(parking->goal, goal) > aim_share * situation->tolerance.position)
        *parking = parking_start(goal);
    if (parking->stage < PARKING_ARRIVED) {
        parking->waited += (float)situation->driven;
        parking->turned += (float)(situation->driven * fabs(situation->turn_rate));
    }
    Control motion = {0, 0};
    /* Stages with nothing to do pass at once, but a try is judged at most once in a call. */
    for (bool judged = false; !(judged && parking->stage == PARKING_REST);) {
        judged |= parking->stage == PARKING_REST;
        ParkingStage before = (ParkingStage)parking->stage,
                     next = work(parking, situation, &motion);
        if (next == before)
            break;
        if (next >= PARKING_ARRIVED)
            parking->best = (float)parking_miss(situation, goal).position;
        parking->stage = (uint8_t)next;
        parking->waited = 0;
    }
    return motion;
}
