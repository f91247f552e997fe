/* A thread pool that is fair between users.
 *
 * Each user has a queue for each class of job. The next job is the oldest in the queue that has the
 * fewest running, and among those, has waited longest. A class bounds how many threads one user can
 * take, and threads start as they are needed, so nobody can occupy the pool.
 *
 * A job belongs to the pool from pool_push until it is run, removed or taken. */
#pragma once

#include "solvers/task.h"

#include <stdint.h>

#define POOL_MOST_WAITING 4096 /* the usual limit on a queue */

typedef struct {
    size_t width; /* how many of one user's may run at once */
} JobClass;

typedef struct Job {
    void (*run)(struct Job *job);
    struct Job *next;
} Job;

typedef struct {
    const char *name;
    size_t most_threads;
    int niceness;
    int64_t memory_patience_us; /* with the next, as in budget_set_thread */
    bool serves_robots;
} PoolSettings;

typedef struct Pool Pool;

Pool *pool_start(PoolSettings settings);
/* Finishes the queued jobs. Pushes fail from then on, but the pool stays valid. */
void pool_stop(Pool *pool);
void pool_destroy(Pool *pool);

/* False if that queue has `limit` jobs waiting already. */
bool pool_push(Pool *pool, Job *job, const JobClass *class, const char *user, size_t limit);
/* False if the job is not waiting. */
bool pool_remove(Pool *pool, Job *job);

/* Between these two, the calling thread's pushes wake nobody. The threads then find several jobs at
 * once, which can share a commit. A pool that serves robots is always woken at once. */
void pool_hold_wakes(void);
void pool_release_wakes(void);

/* For a job that is about to wait, as for the disk: it no longer counts against its class's width,
 * so its user's other jobs go on. Does nothing on other threads. */
void pool_step_aside(void);
/* Does that for each job that has been running for over `age_us`. */
void pool_set_aside(Pool *pool, int64_t age_us);

/* Leaves the jobs of a class for pool_take, which gives them in turn or NULL. NULL lends none. */
void pool_lend(Pool *pool, const JobClass *class);
Job *pool_take(Pool *pool);

/* Task.for_each: threads with no job to do take items too. */
void pool_for_each(Pool *pool, size_t count, TaskBody *body, void *argument);

typedef struct {
    size_t waiting, running;
} PoolLoad;

/* Of one user, or of all for NULL. */
PoolLoad pool_load(Pool *pool, const char *user);
