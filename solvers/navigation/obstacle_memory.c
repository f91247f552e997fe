#include "solvers/navigation/obstacle_memory.h"

#include <stdlib.h>

/* Lengths in centimetres. One point is kept in each square of a lattice, which is finer nearby. */
enum {
    FINE = 3,
    COARSE = 10,
    FINE_REACH = 55, /* beyond the footprint */
    HIT_REACH = 1200,
    FARTHEST = 30000,
    HIT_BYTES = OBSTACLE_MEMORY_BYTES * 2 / 3, /* one scan must not push out all that is older */
    TABLE_SIZE = 4096,
    /* A point is saved as a byte each of x and y from the one before, or as this and two words. */
    ESCAPE = INT8_MIN,
    SHORT_SIZE = 2,
    LONG_SIZE = 5
};

static const double disc_rim = 0.05; /* m */

typedef struct {
    ObstacleMemory memory;
    const Surroundings *surroundings;
    PlanarPose robot;
    Vector2 heading;
    int fine_squared;
    int phase[2]; /* keeps the lattices fixed in the world, and coordinates positive */
    size_t bytes;
    uint32_t keys[OBSTACLE_MEMORY_POINTS];
    uint16_t table[TABLE_SIZE]; /* one more than a point's index, by open addressing */
} Builder;

static bool is_short_step(const int16_t *from, const int16_t *to) {
    return abs(to[0] - from[0]) <= INT8_MAX && abs(to[1] - from[1]) <= INT8_MAX;
}

static const int16_t *point_before(const ObstacleMemory *memory, size_t i) {
    static const int16_t origin[2] = {0, 0};
    return i ? memory->points[i - 1] : origin;
}

static int squared_reach(const int16_t *point) {
    return point[0] * point[0] + point[1] * point[1];
}

static bool is_on_disc(const Surroundings *surroundings, Vector2 point) {
    for (size_t i = 0; i < surroundings->disc_count; i++) {
        const MovingDisc *disc = &surroundings->discs[i];
        if (vector2_squared(vector2_subtract(point, disc->position)) <
            square(disc->radius + disc_rim))
            return true;
    }
    return false;
}

/* Of a scan's hits in one square, only the nearest to the robot is kept. */
static void add(Builder *builder, const int16_t point[2], bool is_hit) {
    ObstacleMemory *memory = &builder->memory;
    uint32_t x = (uint32_t)(point[0] + builder->phase[0]);
    uint32_t y = (uint32_t)(point[1] + builder->phase[1]);
    uint32_t key = squared_reach(point) < builder->fine_squared
                       ? 1U << 31 | (x / FINE) << 16 | y / FINE
                       : (x / COARSE) << 16 | y / COARSE;
    uint32_t slot = key * 0x9e3779b1U >> 20;
    for (; builder->table[slot]; slot = (slot + 1) % TABLE_SIZE) {
        size_t i = builder->table[slot] - 1U;
        if (builder->keys[i] != key)
            continue;
        if (is_hit && squared_reach(point) < squared_reach(memory->points[i]))
            memcpy(memory->points[i], point, sizeof memory->points[i]);
        return;
    }
    size_t size =
        is_short_step(point_before(memory, memory->count), point) ? SHORT_SIZE : LONG_SIZE;
    if (builder->bytes + size > (is_hit ? HIT_BYTES : OBSTACLE_MEMORY_BYTES))
        return;
    builder->bytes += size;
    builder->keys[memory->count] = key;
    memcpy(memory->points[memory->count], point, sizeof memory->points[0]);
    builder->table[slot] = (uint16_t)++memory->count;
}

static int16_t rounded(double value) {
    return (int16_t)((int)(value + FARTHEST + 0.5) - FARTHEST);
}

static void add_hits(Builder *builder, const Sight *sight) {
    const int64_t *origin = builder->memory.origin;
    for (size_t i = 0; i < sight->hit_count; i++) {
        Vector2 hit = sight->hits[i];
        Vector2 offset = {100 * hit.x - (double)origin[0], 100 * hit.y - (double)origin[1]};
        if (vector2_squared(offset) < square(HIT_REACH) && !is_on_disc(builder->surroundings, hit))
            add(builder, (int16_t[]){rounded(offset.x), rounded(offset.y)}, true);
    }
}

static void add_older(Builder *builder, const ObstacleMemory *older, const Sight *sight,
                      bool nearby) {
    const int64_t *origin = builder->memory.origin;
    for (size_t i = 0; i < older->count; i++) {
        int64_t x = older->origin[0] + older->points[i][0] - origin[0];
        int64_t y = older->origin[1] + older->points[i][1] - origin[1];
        if (llabs(x) >= FARTHEST || llabs(y) >= FARTHEST ||
            (x * x + y * y < 4 * builder->fine_squared) != nearby)
            continue;
        Vector2 point = obstacle_memory_point(older, i);
        Vector2 on_robot =
            vector2_into(vector2_subtract(point, pose_place(builder->robot)), builder->heading);
        if (!sight_supersedes(sight, point) && !is_on_disc(builder->surroundings, point) &&
            !footprint_hides(&builder->surroundings->footprint, on_robot))
            add(builder, (int16_t[]){(int16_t)x, (int16_t)y}, false);
    }
}

static void set_origin(ObstacleMemory *memory, Vector2 place) {
    memory->origin[0] = llround(clamp(100 * place.x, -1e12, 1e12));
    memory->origin[1] = llround(clamp(100 * place.y, -1e12, 1e12));
}

void obstacle_memory_update(ObstacleMemory *memory, const Sight *sight,
                            const Surroundings *surroundings, PlanarPose robot) {
    Builder builder;
    set_origin(&builder.memory, pose_place(robot));
    builder.memory.count = builder.bytes = 0;
    builder.surroundings = surroundings;
    builder.robot = robot;
    builder.heading = direction_of(robot.theta);
    builder.fine_squared = (int)square(100 * surroundings->footprint.radius + FINE_REACH);
    for (int i = 0; i < 2; i++)
        builder.phase[i] = (int)(builder.memory.origin[i] % (FINE * COARSE)) + 2 * FARTHEST;
    memset(builder.table, 0, sizeof builder.table);
    add_hits(&builder, sight);
    add_older(&builder, memory, sight, true);
    add_older(&builder, memory, sight, false);
    memcpy(memory, &builder.memory,
           offsetof(ObstacleMemory, points) + builder.memory.count * sizeof memory->points[0]);
}

void obstacle_memory_shift(ObstacleMemory *memory, PlanarShift shift) {
    Vector2 origin = {(double)memory->origin[0], (double)memory->origin[1]};
    set_origin(memory, shift_point(shift, vector2_scale(origin, 0.01)));
    size_t kept = 0;
    for (size_t i = 0; i < memory->count; i++) {
        Vector2 point =
            vector2_turned((Vector2){memory->points[i][0], memory->points[i][1]}, shift.turn);
        memory->points[kept][0] = rounded(clamp(point.x, -FARTHEST, FARTHEST));
        memory->points[kept][1] = rounded(clamp(point.y, -FARTHEST, FARTHEST));
        kept += fmax(fabs(point.x), fabs(point.y)) < FARTHEST;
    }
    memory->count = kept;
}

void obstacle_memory_forget_beyond(ObstacleMemory *memory, Vector2 centre, double radius) {
    size_t kept = 0;
    for (size_t i = 0; i < memory->count; i++)
        if (vector2_distance(obstacle_memory_point(memory, i), centre) < radius)
            memmove(memory->points[kept++], memory->points[i], sizeof memory->points[0]);
    memory->count = kept;
}

static uint16_t pack(const ObstacleMemory *memory, int8_t *bytes) {
    size_t size = 0;
    for (size_t i = 0; i < memory->count; i++) {
        const int16_t *before = point_before(memory, i), *point = memory->points[i];
        bool is_short = is_short_step(before, point);
        if (size + (is_short ? SHORT_SIZE : LONG_SIZE) > OBSTACLE_MEMORY_BYTES)
            break;
        bytes[size] = (int8_t)(is_short ? point[0] - before[0] : ESCAPE);
        if (is_short)
            bytes[size + 1] = (int8_t)(point[1] - before[1]);
        else
            memcpy(bytes + size + 1, point, sizeof memory->points[i]);
        size += is_short ? SHORT_SIZE : LONG_SIZE;
    }
    return (uint16_t)size;
}

static bool unpack(ObstacleMemory *memory, const int8_t *bytes, size_t size) {
    memory->count = 0;
    for (size_t at = 0; at < size; memory->count++) {
        bool is_short = bytes[at] != ESCAPE;
        if (at + (is_short ? SHORT_SIZE : LONG_SIZE) > size)
            return false;
        const int16_t *before = point_before(memory, memory->count);
        int16_t *point = memory->points[memory->count];
        if (is_short) {
            point[0] = (int16_t)(before[0] + bytes[at]);
            point[1] = (int16_t)(before[1] + bytes[at + 1]);
        } else {
            memcpy(point, bytes + at + 1, sizeof memory->points[0]);
        }
        at += is_short ? SHORT_SIZE : LONG_SIZE;
    }
    return true;
}

void obstacle_memory_lay_out(Codec *codec, ObstacleMemory *memory) {
    int8_t bytes[OBSTACLE_MEMORY_BYTES];
    uint16_t size = codec->out ? pack(memory, bytes) : 0;
    CODEC_UNSIGNED(codec, &size, OBSTACLE_MEMORY_BYTES);
    if (size) {
        codec_int64s(codec, memory->origin, 2, (int64_t)-1e12, (int64_t)1e12);
        codec_bytes(codec, bytes, size);
    }
    if (!codec->out)
        codec->failed |= !unpack(memory, bytes, size);
}
