#include "solvers/follow/crowd.h"

#include <xxhash.h>

#define AGILITY 0.2         /* m^2/s^3 */
#define STANDING_SPEED 0.25 /* less may be the sensor's noise */
#define LONGEST_STRIDE 3.0  /* m/s; a faster jump is another person under the same id */

static Passerby *find(Crowd *crowd, uint64_t id) {
    for (Passerby *member = crowd->members; member < crowd->members + crowd->count; member++)
        if (member->id == (uint32_t)id)
            return member;
    return NULL;
}

/* A free place, or that of the farthest member who is farther than `seen`; or NULL. */
static Passerby *make_room(Crowd *crowd, Vector2 seen, Vector2 robot) {
    if (crowd->count < CROWD_CAPACITY)
        return &crowd->members[crowd->count++];
    Passerby *farthest = NULL;
    double most = vector2_distance(seen, robot);
    for (Passerby *member = crowd->members; member < crowd->members + crowd->count; member++)
        if (vector2_distance(member->seen, robot) > most) {
            most = vector2_distance(member->seen, robot);
            farthest = member;
        }
    return farthest;
}

static void pass_time(Crowd *crowd, double elapsed, uint64_t target) {
    uint8_t kept = 0;
    for (Passerby *member = crowd->members; member < crowd->members + crowd->count; member++) {
        member->age = (float)(member->age + elapsed);
        if (member->age < CROWD_PATIENCE && member->id != (uint32_t)target)
            crowd->members[kept++] = *member;
    }
    crowd->count = kept;
}

static Vector2 velocity_of(const Passerby *member) {
    Vector2 velocity = {member->filter.vx, member->filter.vy};
    return vector2_squared(velocity) > square(STANDING_SPEED) ? velocity : (Vector2){0, 0};
}

static MovingDisc disc_of(const Passerby *member, double lateness) {
    Vector2 velocity = velocity_of(member);
    Vector2 place = vector2_add(member->seen, (Vector2){member->filter.x, member->filter.y});
    return (MovingDisc){.position = vector2_step(place, member->age + lateness, velocity),
                        .velocity = velocity,
                        .radius = member->radius};
}

static void update(Passerby *member, Vector2 seen) {
    Vector2 moved = vector2_subtract(seen, member->seen);
    if (vector2_length(moved) > LONGEST_STRIDE * member->age + 2 * PERSON_RADIUS)
        member->filter = track_filter_start(USUAL_VARIANCE);
    else if (member->age > 0)
        track_filter_update(&member->filter, AGILITY, USUAL_VARIANCE, member->age, moved);
}

size_t crowd_observe(Crowd *crowd, const People *people, const Leader *leader,
                     const LeaderInput *input, MovingDisc *discs) {
    Sighting sighting = people->sighting;
    size_t count = 0;
    pass_time(crowd, input->elapsed, people->target);
    for (size_t i = 0; i < people->other_count; i++) {
        const Bystander *other = &people->others[i];
        uint32_t fingerprint = (uint32_t)XXH3_64bits(&other->position, sizeof other->position);
        Passerby *member = find(crowd, other->id);
        /* A slow tracker's last result, sent again. */
        if (member && member->fingerprint == fingerprint &&
            member->age <= feed_patience(&leader->feed))
            continue;
        sighting.position = other->position;
        Vector2 seen = leader_place(leader, &sighting, input->t);
        bool full = crowd->count == CROWD_CAPACITY;
        if (member) {
            update(member, seen);
        } else if ((member = make_room(crowd, seen, pose_place(input->robot)))) {
            if (full)
                discs[count++] = disc_of(member, crowd->lateness);
            member->filter = track_filter_start(USUAL_VARIANCE);
        } else {
            discs[count++] = (MovingDisc){.position = seen, .radius = other->radius};
            continue;
        }
        *member = (Passerby){(uint32_t)other->id, fingerprint,          seen,
                             member->filter,      (float)other->radius, 0};
        crowd->lateness = (float)clamp(input->t - leader_time_made(leader, &sighting, input->t), 0,
                                       LONGEST_LATENCY);
    }
    for (int i = 0; i < crowd->count; i++)
        discs[count++] = disc_of(&crowd->members[i], crowd->lateness);
    return count;
}
