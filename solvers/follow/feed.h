/* The stream of sightings as a detector delivers it: how often it has news, and whether it hangs.
 *
 * A detector that is slower than the loop leaves gaps, or has its last result sent again. So the
 * same sighting is no news at first. Once a new one is overdue, it means a person who stands,
 * unless it is in the robot's frame and the robot has moved. */
#pragma once

#include "solvers/geometry/planar_pose.h"

#include <stdbool.h>

#define FEED_LONGEST_INTERVAL 1.1 /* s; a longer gap is an occlusion or a halt */

typedef struct {
    Vector2 position;
    bool relative; /* to the robot; otherwise in the frame of its pose */
    bool stamped;
    double time; /* when it was made, if stamped; not after now */
} Sighting;

/* Start from zero. */
typedef struct {
    Vector2 position; /* of the last sighting, as it was given */
    double time;      /* its stamp */
    double came;      /* when it last came */
    double changed;   /* when the last news came */
    PlanarPose robot; /* at that time */
    float gaps[3];    /* s between the last items of news; zeros until known */
    bool started, frozen;
    bool skipped; /* the last call had no sighting */
} Feed;

typedef enum {
    FEED_NEWS,
    FEED_CONFIRMATION, /* they still stand there */
    FEED_REPEAT,       /* they are in sight, but may have walked on */
    FEED_NOTHING,
} FeedVerdict;

/* `sighting` may be NULL. `driving` is whether the robot was last told to move. */
FeedVerdict feed_take(Feed *feed, const Sighting *sighting, double t, PlanarPose robot,
                      bool driving);

/* The usual time between items of news; 0 until known. */
double feed_interval(const Feed *feed);

/* How long news may take before it is overdue. */
double feed_patience(const Feed *feed);
