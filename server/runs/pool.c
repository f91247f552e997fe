#include "server/runs/pool.h"

#include "base/budget.h"
#include "base/clock.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MOST_ASIDE = 12 /* of one queue's jobs */
};

typedef struct Queue {
    struct Queue *next;
    const JobClass *class;
    Job *first, **end;
    size_t waiting, running, aside;
    uint64_t last_turn;
    char user[];
} Queue;

typedef struct Loop {
    struct Loop *next;
    TaskBody *body;
    void *argument;
    size_t count, taken, done;
} Loop;

typedef struct Thread {
    pthread_t id;
    Pool *pool;
    sem_t wake;
    struct Thread *next_idle;
    Queue *queue; /* of the job that it runs */
    int64_t began_us;
    bool aside;
} Thread;

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t item_done;
    PoolSettings settings;
    int priority;
    Queue *queues;
    Loop *loops;
    const JobClass *lent;
    uint64_t turns;
    bool stopping;
    Thread *idle; /* the last to sleep comes first, since its cache is warm */
    size_t thread_count, busy_count;
    Thread threads[];
};

static _Thread_local Thread *this_thread;

static _Thread_local struct {
    bool are_held;
    Thread *first; /* taken off their pools' idle lists, and not yet woken */
} wakes;

/* Everything static here is entered and left with the lock held. */

static Queue *next_in_turn(const Pool *pool, bool lent) {
    Queue *best = NULL;
    for (Queue *queue = pool->queues; queue; queue = queue->next)
        if (queue->first && (queue->class == pool->lent) == lent &&
            queue->running < queue->class->width &&
            (!best || queue->running < best->running ||
             (queue->running == best->running && queue->last_turn < best->last_turn)))
            best = queue;
    return best;
}

static Job *unlink_job(Queue *queue, Job **link) {
    Job *job = *link;
    if (!(*link = job->next))
        queue->end = link;
    queue->waiting--;
    return job;
}

static Job *take_turn(Pool *pool, Queue *queue) {
    queue->last_turn = ++pool->turns;
    return unlink_job(queue, &queue->first);
}

static Thread *pop_idle(Pool *pool) {
    Thread *thread = pool->idle;
    if (thread)
        pool->idle = thread->next_idle;
    return thread;
}

static void wake_all(Pool *pool) {
    for (Thread *thread; (thread = pop_idle(pool));)
        sem_post(&thread->wake);
}

static void *work(void *argument);

/* One thread is kept spare, and the pool's own threads start it: it inherits their priority. */
static bool keep_spare_thread(Pool *pool) {
    if (pool->busy_count < pool->thread_count || pool->thread_count == pool->settings.most_threads)
        return true;
    Thread *thread = &pool->threads[pool->thread_count];
    *thread = (Thread){.pool = pool};
    bool started =
        sem_init(&thread->wake, 0, 0) == 0 && pthread_create(&thread->id, NULL, work, thread) == 0;
    pool->thread_count += started;
    return started;
}

static void run_job(Thread *thread, Queue *queue) {
    Pool *pool = thread->pool;
    Job *job = take_turn(pool, queue);
    queue->running++;
    thread->queue = queue;
    thread->began_us = clock_steady_us();
    pthread_mutex_unlock(&pool->lock);
    job->run(job);
    pthread_mutex_lock(&pool->lock);
    --*(thread->aside ? &queue->aside : &queue->running);
    thread->queue = NULL;
    thread->aside = false;
}

static void run_item(Pool *pool, Loop *loop) {
    size_t index = loop->taken++;
    pthread_mutex_unlock(&pool->lock);
    loop->body(loop->argument, index);
    pthread_mutex_lock(&pool->lock);
    if (++loop->done == loop->count)
        pthread_cond_broadcast(&pool->item_done);
}

static Loop *open_loop(const Pool *pool) {
    Loop *loop = pool->loops;
    while (loop && loop->taken == loop->count)
        loop = loop->next;
    return loop;
}

static void sleep_until_woken(Thread *thread) {
    Pool *pool = thread->pool;
    thread->next_idle = pool->idle;
    pool->idle = thread;
    pthread_mutex_unlock(&pool->lock);
    while (sem_wait(&thread->wake) != 0)
        continue;
    pthread_mutex_lock(&pool->lock);
}

static void *work(void *argument) {
    Thread *thread = this_thread = argument;
    Pool *pool = thread->pool;
    pthread_setname_np(pthread_self(), pool->settings.name);
    setpriority(PRIO_PROCESS, (id_t)gettid(), pool->priority);
    pthread_mutex_lock(&pool->lock);
    for (;;) {
        Queue *queue = next_in_turn(pool, false);
        Loop *loop = open_loop(pool);
        if (!queue && !loop) {
            if (pool->stopping)
                break;
            sleep_until_woken(thread);
            continue;
        }
        pool->busy_count++;
        keep_spare_thread(pool);
        budget_set_thread(pool->settings.memory_patience_us, pool->settings.serves_robots);
        if (queue)
            run_job(thread, queue);
        else
            run_item(pool, loop);
        pool->busy_count--;
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

Pool *pool_start(PoolSettings settings) {
    Pool *pool = malloc(sizeof *pool + settings.most_threads * sizeof(Thread));
    if (!pool)
        return NULL;
    *pool = (Pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                   .item_done = PTHREAD_COND_INITIALIZER,
                   .settings = settings,
                   .priority = getpriority(PRIO_PROCESS, 0) + settings.niceness};
    pthread_mutex_lock(&pool->lock);
    bool started = keep_spare_thread(pool);
    pthread_mutex_unlock(&pool->lock);
    if (started)
        return pool;
    free(pool);
    return NULL;
}

void pool_stop(Pool *pool) {
    if (!pool || pool->stopping)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pool->lent = NULL;
    wake_all(pool);
    for (size_t i = 0; i < pool->thread_count; i++) {
        pthread_mutex_unlock(&pool->lock);
        pthread_join(pool->threads[i].id, NULL);
        pthread_mutex_lock(&pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}

void pool_destroy(Pool *pool) {
    pool_stop(pool);
    for (Queue *queue = pool ? pool->queues : NULL, *next; queue; queue = next) {
        next = queue->next;
        free(queue);
    }
    free(pool);
}

static Queue *queue_of(Pool *pool, const JobClass *class, const char *user) {
    Queue *queue = pool->queues;
    while (queue && (queue->class != class || strcmp(queue->user, user) != 0))
        queue = queue->next;
    size_t size = strlen(user) + 1;
    if (!queue && (queue = malloc(sizeof *queue + size))) {
        *queue = (Queue){.next = pool->queues, .class = class, .end = &queue->first};
        memcpy(queue->user, user, size);
        pool->queues = queue;
    }
    return queue;
}

bool pool_push(Pool *pool, Job *job, const JobClass *class, const char *user, size_t limit) {
    pthread_mutex_lock(&pool->lock);
    Queue *queue = pool->stopping ? NULL : queue_of(pool, class, user);
    bool accepted = queue && queue->waiting < limit;
    if (accepted) {
        job->next = NULL;
        *queue->end = job;
        queue->end = &job->next;
        queue->waiting++;
    }
    bool may_start =
        accepted && class != pool->lent && queue->waiting + queue->running <= class->width;
    Thread *thread = may_start ? pop_idle(pool) : NULL;
    pthread_mutex_unlock(&pool->lock);
    if (thread && wakes.are_held && !pool->settings.serves_robots) {
        thread->next_idle = wakes.first;
        wakes.first = thread;
    } else if (thread) {
        sem_post(&thread->wake);
    }
    return accepted;
}

void pool_hold_wakes(void) {
    wakes.are_held = true;
}

void pool_release_wakes(void) {
    wakes.are_held = false;
    for (Thread *thread; (thread = wakes.first); sem_post(&thread->wake))
        wakes.first = thread->next_idle;
}

bool pool_remove(Pool *pool, Job *job) {
    bool found = false;
    pthread_mutex_lock(&pool->lock);
    for (Queue *queue = pool->queues; queue && !found; queue = queue->next) {
        Job **link = &queue->first;
        while (*link && *link != job)
            link = &(*link)->next;
        found = *link && unlink_job(queue, link);
    }
    pthread_mutex_unlock(&pool->lock);
    return found;
}

static void set_aside(Thread *thread) {
    Queue *queue = thread->queue;
    if (!queue || thread->aside || queue->class->width == SIZE_MAX || queue->aside == MOST_ASIDE)
        return;
    thread->aside = true;
    queue->aside++;
    queue->running--;
    Thread *relief = queue->first ? pop_idle(thread->pool) : NULL;
    if (relief)
        sem_post(&relief->wake);
}

void pool_step_aside(void) {
    if (!this_thread)
        return;
    pthread_mutex_lock(&this_thread->pool->lock);
    set_aside(this_thread);
    pthread_mutex_unlock(&this_thread->pool->lock);
}

void pool_set_aside(Pool *pool, int64_t age_us) {
    int64_t now_us = clock_steady_us();
    pthread_mutex_lock(&pool->lock);
    for (size_t i = 0; i < pool->thread_count; i++)
        if (now_us - pool->threads[i].began_us > age_us)
            set_aside(&pool->threads[i]);
    pthread_mutex_unlock(&pool->lock);
}

void pool_lend(Pool *pool, const JobClass *class) {
    pthread_mutex_lock(&pool->lock);
    if (pool->lent && pool->lent != class)
        wake_all(pool);
    pool->lent = pool->stopping ? NULL : class;
    pthread_mutex_unlock(&pool->lock);
}

Job *pool_take(Pool *pool) {
    pthread_mutex_lock(&pool->lock);
    Queue *queue = next_in_turn(pool, true);
    Job *job = queue ? take_turn(pool, queue) : NULL;
    pthread_mutex_unlock(&pool->lock);
    return job;
}

void pool_for_each(Pool *pool, size_t count, TaskBody *body, void *argument) {
    pthread_mutex_lock(&pool->lock);
    Loop loop = {.next = pool->loops, .body = body, .argument = argument, .count = count};
    pool->loops = &loop;
    wake_all(pool);
    while (loop.taken < count)
        run_item(pool, &loop);
    while (loop.done < count)
        pthread_cond_wait(&pool->item_done, &pool->lock);
    Loop **link = &pool->loops;
    while (*link != &loop)
        link = &(*link)->next;
    *link = loop.next;
    pthread_mutex_unlock(&pool->lock);
}

PoolLoad pool_load(Pool *pool, const char *user) {
    PoolLoad load = {0};
    pthread_mutex_lock(&pool->lock);
    for (const Queue *queue = pool->queues; queue; queue = queue->next) {
        if (!user || strcmp(queue->user, user) == 0) {
            load.waiting += queue->waiting;
            load.running += queue->running + queue->aside;
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return load;
}
