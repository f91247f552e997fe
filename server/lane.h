/* A queue with threads of its own. Users take turns: the next job is the oldest of the user who has
 * the fewest running, and among those, who has waited longest.
 *
 * A job belongs to the lane from lane_push until its function is called or lane_remove succeeds. */
#pragma once

#include "solvers/task.h"

typedef struct Job {
    void (*run)(struct Job *job);
    struct Job *next;
} Job;

typedef struct Lane Lane;

/* `niceness` lowers the threads' priority. */
Lane *lane_start(const char *name, size_t threads, int niceness);
/* Finishes the queued jobs. Pushes fail from then on, but the lane stays valid. */
void lane_stop(Lane *lane);
void lane_destroy(Lane *lane);

/* False if the user has `limit` jobs waiting already. */
bool lane_push(Lane *lane, Job *job, const char *user, size_t limit);
/* False if the job is not waiting. */
bool lane_remove(Lane *lane, Job *job);

/* Task.for_each: threads with no job to do take items too. */
void lane_for_each(Lane *lane, size_t count, TaskBody *body, void *argument);

typedef struct {
    size_t waiting, running;
} LaneLoad;

/* Of one user, or of all for NULL. */
LaneLoad lane_load(Lane *lane, const char *user);
