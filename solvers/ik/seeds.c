#include "solvers/ik/seeds.h"

#include "base/budget.h"
#include "solvers/dispatch.h"
#include "solvers/ik/lanes.h"
#include "solvers/random.h"
#include "solvers/scalar.h"

#include <string.h>

enum {
    DISTANCE_BINS = 6,
    ELEVATION_BINS = 10,
    HEADING_BINS = 8,
    LEAN_BINS = 4,
    CELLS = DISTANCE_BINS * ELEVATION_BINS * HEADING_BINS * LEAN_BINS,
    SAMPLES = 16 * CELLS,
    HOMELY_SAMPLES = 96 * CELLS
};

static const double off_centre_cost = 1; /* rad^2 for each squared bin */

/* A seed is a row of floats: these, then its joints. */
enum {
    SEED_SCORE = 0, /* higher is better; 0 marks an empty row */
    SEED_AZIMUTH = 1,
    SEED_X = 2,
    SEED_Y = 5,
    SEED_JOINTS = 8
};

struct SeedTable {
    Reach reach;
    size_t joint_count, row_size;
    double first_rate, last_rate;
    double home_azimuth;
    float *homely; /* after the other rows; or NULL */
    float rows[];
};

bool seeds_suit(const Chain *chain, const Reach *reach) {
    size_t count = chain->axis_count;
    if (count < 5 || count > 10 || count != chain->joint_count)
        return false;
    const Axis *first = &chain->axes[0], *last = &chain->axes[count - 1];
    return !first->prismatic && !last->prismatic && fabs(first->rate) == 1 &&
           fabs(last->rate) == 1 && isfinite(reach->radius) && reach->radius > 1e-6;
}

/* Within 0.005 rad, and without branches. */
static double rough_atan2(double y, double x) {
    double ratio = (fabs(y) - fabs(x)) / (fabs(y) + fabs(x) + 1e-300);
    double in_quadrant = M_PI_4 + ratio * (0.9724 - 0.1919 * ratio * ratio);
    return copysign(M_PI_2 - copysign(M_PI_2 - in_quadrant, x), y);
}

/* Adds a coordinate from 0 to 1 to the cell's index, and to its squared distance off centre. */
static void add_bin(size_t *cell, double *off_centre, double fraction, int bins) {
    double place = clamp(fraction, 0, 0.999) * bins;
    int bin = (int)place;
    *cell = *cell * bins + bin;
    *off_centre += square(place - bin - 0.5);
}

static Vector3 unspin(Vector3 v, double sine, double cosine) {
    return (Vector3){cosine * v.x + sine * v.y, cosine * v.y - sine * v.x, v.z};
}

static void store_vector(float *out, Vector3 v) {
    out[0] = (float)v.x;
    out[1] = (float)v.y;
    out[2] = (float)v.z;
}

static SeedKey locate(const SeedTable *table, const Frame *wrist, float *y, double *off_centre) {
    Vector3 arm = vector3_subtract(wrist->origin, table->reach.centre);
    arm.x += 1e-100; /* gives a point on the first axis some azimuth */
    double outward = sqrt(arm.x * arm.x + arm.y * arm.y);
    double sine = arm.y / outward, cosine = arm.x / outward;
    Vector3 axis = unspin(wrist->z, sine, cosine);
    SeedKey key = {.azimuth = (float)rough_atan2(arm.y, arm.x)};
    store_vector(key.roll, unspin(wrist->x, sine, cosine));
    store_vector(y, unspin(wrist->y, sine, cosine));

    /* Cubing the distance gives more bins near full stretch, where the elbow's angle changes
     * fastest. */
    double distance = vector3_length(arm) / table->reach.radius;
    add_bin(&key.cell, off_centre, distance * distance * distance, DISTANCE_BINS);
    add_bin(&key.cell, off_centre, rough_atan2(arm.z, outward) * M_1_PI + 0.5, ELEVATION_BINS);
    add_bin(&key.cell, off_centre, rough_atan2(axis.z, axis.x) * M_1_PI / 2 + 0.5, HEADING_BINS);
    add_bin(&key.cell, off_centre, axis.y / 2 + 0.5, LEAN_BINS);
    return key;
}

VECTORISED SeedKey seeds_locate(const SeedTable *table, const Frame *wrist) {
    float y[3];
    double off_centre = 0;
    SeedKey key = locate(table, wrist, y, &off_centre);
    __builtin_prefetch(&table->rows[key.cell * SEEDS_PER_CELL * table->row_size]);
    return key;
}

/* Returns its cell. The score is left as the squared distance off centre. */
static size_t make_row(const SeedTable *table, const Frame *wrist, const Lanes *joints, size_t lane,
                       float *row) {
    double off_centre = 0;
    SeedKey key = locate(table, wrist, &row[SEED_Y], &off_centre);
    row[SEED_SCORE] = (float)off_centre;
    row[SEED_AZIMUTH] = key.azimuth;
    memcpy(&row[SEED_X], key.roll, sizeof key.roll);
    for (size_t j = 0; j < table->joint_count; j++)
        row[SEED_JOINTS + j] = (float)joints[j][lane];
    return key.cell;
}

static void offer_homely(SeedTable *table, const Chain *chain, size_t cell, float *row) {
    double distance = 0;
    for (size_t j = 1; j + 1 < chain->joint_count; j++)
        distance += square(row[SEED_JOINTS + j] - chain->home[j]);
    row[SEED_SCORE] = (float)(1 / (1 + distance + off_centre_cost * row[SEED_SCORE]));
    size_t faces_back = fabs(wrap_angle(row[SEED_AZIMUTH] - table->home_azimuth)) > M_PI_2;
    size_t way = faces_back * 4 + (size_t)(row[SEED_X + 1] > 0) * 2 + (row[SEED_Y + 1] > 0);
    float *place = &table->homely[(cell * HOMELY_SEEDS + way) * table->row_size];
    if (row[SEED_SCORE] > place[SEED_SCORE])
        memcpy(place, row, table->row_size * sizeof *place);
}

/* Keeps each cell's most central samples, best first. */
static void offer_central(SeedTable *table, size_t index, float *row) {
    row[SEED_SCORE] = 2 - row[SEED_SCORE];
    size_t size = table->row_size, rank = 0;
    float *cell = &table->rows[index * SEEDS_PER_CELL * size];
    while (rank < SEEDS_PER_CELL && cell[rank * size + SEED_SCORE] >= row[SEED_SCORE])
        rank++;
    if (rank == SEEDS_PER_CELL)
        return;
    float *place = cell + rank * size;
    memmove(place + size, place, (SEEDS_PER_CELL - 1 - rank) * size * sizeof *place);
    memcpy(place, row, size * sizeof *place);
}

static double draw_joint(const Chain *chain, size_t j, Random *random, bool near_home) {
    Range range = range_to_sample(&chain->joints[j], chain->joints[j].limits);
    if (!near_home)
        return random_between(random, range.lower, range.upper);
    if (chain->joints[j].periodic && range.upper - range.lower >= 2 * M_PI - 1e-6)
        range = (Range){chain->home[j] - M_PI, chain->home[j] + M_PI};
    double way = random_between(random, range.lower, range.upper) - chain->home[j];
    return chain->home[j] + way * sqrt(random_unit(random));
}

VECTORISED static void fill(SeedTable *table, const Chain *chain) {
    Random random = {1};
    LaneFrame base = {.x.x = lanes_of(1), .y.y = lanes_of(1), .z.z = lanes_of(1)};
    Frame tip = FRAME_IDENTITY;
    tip.origin = table->reach.wrist;
    Lanes joints[CHAIN_MAX_JOINTS] = {0};
    for (size_t sample = 0; sample < (table->homely ? HOMELY_SAMPLES : SAMPLES);
         sample += LANE_COUNT) {
        for (size_t j = 1; j + 1 < chain->joint_count; j++)
            for (size_t lane = 0; lane < LANE_COUNT; lane++)
                joints[j][lane] = draw_joint(chain, j, &random, sample >= SAMPLES);
        LaneFrame wrists = lanes_forward(chain, &base, &tip, joints, NULL);
        for (size_t lane = 0; lane < LANE_COUNT; lane++) {
            float row[SEED_JOINTS + CHAIN_MAX_JOINTS], copy[SEED_JOINTS + CHAIN_MAX_JOINTS];
            Frame wrist = lanes_frame(&wrists, lane);
            size_t cell = make_row(table, &wrist, joints, lane, row);
            if (sample < SAMPLES)
                offer_central(table, cell, memcpy(copy, row, table->row_size * sizeof *row));
            if (table->homely)
                offer_homely(table, chain, cell, row);
        }
    }
}

/* Of the wrist, with the first joint at zero as it is in every sample. */
static double home_azimuth(const Chain *chain, const Reach *reach) {
    Frame frame = FRAME_IDENTITY;
    for (size_t i = 0; i < chain->axis_count; i++)
        axis_advance(&chain->axes[i], i ? chain->home[i] : 0, &frame);
    Vector3 arm = vector3_subtract(frame_point(&frame, reach->wrist), reach->centre);
    return atan2(arm.y, arm.x);
}

SeedTable *seeds_create(const Chain *chain, const Reach *reach, bool homely) {
    size_t row_size = SEED_JOINTS + chain->joint_count;
    size_t rows = CELLS * (SEEDS_PER_CELL + (size_t)homely * HOMELY_SEEDS);
    SeedTable *table = budget_calloc(1, sizeof *table + sizeof(float) * row_size * rows);
    if (!table)
        return NULL;
    table->reach = *reach;
    table->joint_count = chain->joint_count;
    table->row_size = row_size;
    table->first_rate = chain->axes[0].rate;
    table->last_rate = chain->axes[chain->axis_count - 1].rate;
    table->home_azimuth = home_azimuth(chain, reach);
    table->homely = homely ? &table->rows[row_size * SEEDS_PER_CELL * CELLS] : NULL;
    fill(table, chain);
    return table;
}

static double dot(const float *a, const float *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void aim_row(const SeedTable *table, const SeedKey *key, const float *row, double *joints) {
    size_t last = table->joint_count - 1;
    joints[0] = table->first_rate * (key->azimuth - row[SEED_AZIMUTH]);
    for (size_t j = 1; j < last; j++)
        joints[j] = row[SEED_JOINTS + j];
    joints[last] =
        table->last_rate * rough_atan2(dot(key->roll, &row[SEED_Y]), dot(key->roll, &row[SEED_X]));
}

VECTORISED bool seeds_get(const SeedTable *table, const SeedKey *key, size_t rank,
                          const Range *bounds, double *joints) {
    size_t last = table->joint_count - 1;
    const float *row = &table->rows[key->cell * SEEDS_PER_CELL * table->row_size];
    for (size_t i = 0; i < SEEDS_PER_CELL && row[SEED_SCORE] > 0; i++, row += table->row_size) {
        aim_row(table, key, row, joints);
        if (range_gap(bounds[0], joints[0]) <= 0 && range_gap(bounds[last], joints[last]) <= 0 &&
            !rank--)
            return true;
    }
    return false;
}

VECTORISED bool seeds_get_homely(const SeedTable *table, const SeedKey *key, size_t index,
                                 double *joints) {
    const float *row =
        table->homely ? &table->homely[(key->cell * HOMELY_SEEDS + index) * table->row_size] : NULL;
    if (!row || row[SEED_SCORE] == 0)
        return false;
    aim_row(table, key, row, joints);
    return true;
}
