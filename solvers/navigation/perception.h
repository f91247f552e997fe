/* Gathers the map, the scan and what was seen before into one view of what is round the robot. */
#pragma once

#include "solvers/navigation/obstacle_memory.h"
#include "solvers/navigation/seen_space.h"

/* What passes from step to step. */
typedef struct {
    ObstacleMemory obstacles;
    SeenSpace seen; /* only with a laser */
    Polyline trail; /* where the robot has been, oldest first */
    bool has_laser;
    bool is_enclosed; /* the last scan to hit anything showed walls on all sides */
    uint32_t scan_fingerprint;
    PlanarPose scan_pose; /* the robot's, when that scan first came */
    PlanarPose reckoned;  /* where its commands have taken it from there */
    float scan_age;       /* s for which it has moved on without a new one */
} PerceptionMemory;

typedef enum {
    SCAN_USABLE, /* or there is no laser */
    SCAN_FROZEN,
    SCAN_MISSING,
    SCAN_BLIND,
    SCAN_EMPTIED /* it meets nothing, where the one before met walls on all sides */
} ScanHealth;

/* It holds for one step, and borrows all that it points to. */
typedef struct {
    const Surroundings *surroundings;
    const RobotMotion *robot;
    const PerceptionMemory *memory;
    ScanHealth health;
    bool may_have_jumped; /* the pose has, and no new scan has yet told whether the robot did */
    MapWalls walls;       /* without a laser to look, unknown cells are walls */
    bool in_wall;
    Sight sight;            /* only if the surroundings have a scan */
    PointCloud thinned;     /* for steering: walls and remembered hits */
    PointCloud complete;    /* for braking: those, near walls in full, and this scan's hits */
    PointCloud frontier;    /* the edge of unseen space; empty without a laser */
    PointCloud blind_spots; /* for steering: the part of it that is out of view, and no wall */
    PointPile pile;         /* scratch space */
} LocalView;

void perception_reset(PerceptionMemory *memory);

/* The clouds hold what is within `reach` of the robot, or less where that is too much. */
void perception_update(PerceptionMemory *memory, const Surroundings *surroundings,
                       const RobotMotion *robot, double reach, LocalView *view);

/* As sight_of. Without a laser everything is free: the map and the discs are all that there is. */
Visibility view_of(const LocalView *view, Vector2 point);

/* Whether the laser sees a point free, or cannot look there now but has seen it so before. */
bool view_has_seen(const LocalView *view, Vector2 point);

/* Metres to keep from the frontier, so that no corner of the body fits between its points. */
static inline double view_frontier_margin(const LocalView *view) {
    return view->memory->seen.cell;
}

/* Metres from the footprint at `pose` to the frontier; at most `limit`. */
double view_frontier_gap(const LocalView *view, PlanarPose pose, double limit);

/* Metres from the footprint at `pose` to the nearest thing, `time` seconds from now; at most
 * `limit`. A disc that leads is not counted. */
double view_gap(const LocalView *view, PlanarPose pose, double time, double limit);

/* Forgets the hits that are neither in view nor close by, and so the trail between them. */
void perception_doubt(PerceptionMemory *memory, const LocalView *view);

void perception_lay_out(Codec *codec, PerceptionMemory *memory);
