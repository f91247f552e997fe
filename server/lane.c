#include "server/lane.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct Queue {
    struct Queue *next;
    Job *first, **end;
    LaneLoad load;
    uint64_t last_turn;
    char user[];
} Queue;

typedef struct Loop {
    struct Loop *next;
    TaskBody *body;
    void *argument;
    size_t count, taken, done;
} Loop;

struct Lane {
    pthread_mutex_t lock;
    pthread_cond_t work, item_done;
    Queue *queues; /* one for each user seen */
    Loop *loops;
    uint64_t turns;
    bool stopping;
    const char *name;
    int niceness;
    size_t thread_count;
    pthread_t threads[];
};

static Queue *next_in_turn(const Lane *lane) {
    Queue *best = NULL;
    for (Queue *queue = lane->queues; queue; queue = queue->next)
        if (queue->first &&
            (!best || queue->load.running < best->load.running ||
             (queue->load.running == best->load.running && queue->last_turn < best->last_turn)))
            best = queue;
    return best;
}

static void unlink_job(Queue *queue, Job **link) {
    *link = (*link)->next;
    if (!*link)
        queue->end = link;
    queue->load.waiting--;
}

/* These two are entered and left with the lock held. */
static void run_job(Lane *lane, Queue *queue) {
    Job *job = queue->first;
    unlink_job(queue, &queue->first);
    queue->load.running++;
    queue->last_turn = ++lane->turns;
    pthread_mutex_unlock(&lane->lock);
    job->run(job);
    pthread_mutex_lock(&lane->lock);
    queue->load.running--;
}

static void run_item(Lane *lane, Loop *loop) {
    size_t index = loop->taken++;
    pthread_mutex_unlock(&lane->lock);
    loop->body(loop->argument, index);
    pthread_mutex_lock(&lane->lock);
    if (++loop->done == loop->count)
        pthread_cond_broadcast(&lane->item_done);
}

static Loop *open_loop(const Lane *lane) {
    Loop *loop = lane->loops;
    while (loop && loop->taken == loop->count)
        loop = loop->next;
    return loop;
}

static void *work(void *argument) {
    Lane *lane = argument;
    pthread_setname_np(pthread_self(), lane->name);
    id_t thread = (id_t)gettid();
    setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + lane->niceness);
    pthread_mutex_lock(&lane->lock);
    for (;;) {
        Queue *queue = next_in_turn(lane);
        Loop *loop = open_loop(lane);
        if (queue)
            run_job(lane, queue);
        else if (loop)
            run_item(lane, loop);
        else if (lane->stopping)
            break;
        else
            pthread_cond_wait(&lane->work, &lane->lock);
    }
    pthread_mutex_unlock(&lane->lock);
    return NULL;
}

Lane *lane_start(const char *name, size_t threads, int niceness) {
    Lane *lane = malloc(sizeof *lane + threads * sizeof(pthread_t));
    if (!lane)
        return NULL;
    *lane = (Lane){.lock = PTHREAD_MUTEX_INITIALIZER,
                   .work = PTHREAD_COND_INITIALIZER,
                   .item_done = PTHREAD_COND_INITIALIZER,
                   .name = name,
                   .niceness = niceness};
    for (; lane->thread_count < threads; lane->thread_count++) {
        if (pthread_create(&lane->threads[lane->thread_count], NULL, work, lane) != 0) {
            lane_destroy(lane);
            return NULL;
        }
    }
    return lane;
}

void lane_stop(Lane *lane) {
    if (!lane)
        return;
    pthread_mutex_lock(&lane->lock);
    lane->stopping = true;
    pthread_mutex_unlock(&lane->lock);
    pthread_cond_broadcast(&lane->work);
    while (lane->thread_count)
        pthread_join(lane->threads[--lane->thread_count], NULL);
}

void lane_destroy(Lane *lane) {
    lane_stop(lane);
    for (Queue *queue = lane ? lane->queues : NULL, *next; queue; queue = next) {
        next = queue->next;
        free(queue);
    }
    free(lane);
}

static Queue *queue_of(Lane *lane, const char *user) {
    Queue *queue = lane->queues;
    while (queue && strcmp(queue->user, user) != 0)
        queue = queue->next;
    size_t size = strlen(user) + 1;
    if (!queue && (queue = malloc(sizeof *queue + size))) {
        *queue = (Queue){.next = lane->queues, .end = &queue->first};
        memcpy(queue->user, user, size);
        lane->queues = queue;
    }
    return queue;
}

bool lane_push(Lane *lane, Job *job, const char *user, size_t limit) {
    pthread_mutex_lock(&lane->lock);
    Queue *queue = lane->stopping ? NULL : queue_of(lane, user);
    bool accepted = queue && queue->load.waiting < limit;
    if (accepted) {
        job->next = NULL;
        *queue->end = job;
        queue->end = &job->next;
        queue->load.waiting++;
    }
    pthread_mutex_unlock(&lane->lock);
    if (accepted)
        pthread_cond_signal(&lane->work);
    return accepted;
}

bool lane_remove(Lane *lane, Job *job) {
    bool found = false;
    pthread_mutex_lock(&lane->lock);
    for (Queue *queue = lane->queues; queue && !found; queue = queue->next) {
        Job **link = &queue->first;
        while (*link && *link != job)
            link = &(*link)->next;
        found = *link != NULL;
        if (found)
            unlink_job(queue, link);
    }
    pthread_mutex_unlock(&lane->lock);
    return found;
}

void lane_for_each(Lane *lane, size_t count, TaskBody *body, void *argument) {
    pthread_mutex_lock(&lane->lock);
    Loop loop = {.next = lane->loops, .body = body, .argument = argument, .count = count};
    lane->loops = &loop;
    pthread_cond_broadcast(&lane->work);
    while (loop.taken < count)
        run_item(lane, &loop);
    while (loop.done < count)
        pthread_cond_wait(&lane->item_done, &lane->lock);
    Loop **link = &lane->loops;
    while (*link != &loop)
        link = &(*link)->next;
    *link = loop.next;
    pthread_mutex_unlock(&lane->lock);
}

LaneLoad lane_load(Lane *lane, const char *user) {
    LaneLoad load = {0};
    pthread_mutex_lock(&lane->lock);
    for (const Queue *queue = lane->queues; queue; queue = queue->next) {
        if (!user || strcmp(queue->user, user) == 0) {
            load.waiting += queue->load.waiting;
            load.running += queue->load.running;
        }
    }
    pthread_mutex_unlock(&lane->lock);
    return load;
}
