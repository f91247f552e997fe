#include "server/runs/answers.h"

#include "base/budget.h"
#include "base/clock.h"
#include "server/runs/journal.h"

enum {
    STEP_COMMIT_WAIT_US = 8000, /* with the timer's rounding, under 10 ms */
    SLOW_STEP_US = 4000,        /* twice the most that one in the control pool should cost */
    BACKLOG_SHARE = 16, /* steps that await the disk may hold the memory budget divided by this */
};

static RunClient take_client_locked(Run *run) {
    RunClient client = run->client;
    run->client = (RunClient){0};
    Run **link = &run->runs->steps;
    while (run->due_us && *link != run)
        link = &(*link)->next_step;
    if (run->due_us)
        *link = run->next_step;
    run->due_us = 0;
    if (client.answer && run_is_step(run))
        run->runs->unanswered_steps--;
    return client;
}

RunClient run_take_client(Run *run) {
    pthread_mutex_lock(&run->runs->lock);
    RunClient client = take_client_locked(run);
    pthread_mutex_unlock(&run->runs->lock);
    return client;
}

void client_tell(RunClient client, RunAnswer answer) {
    if (client.answer)
        client.answer(client.context, &answer);
    buffer_free(&answer.result);
    buffer_free(&answer.warnings);
}

bool step_join_backlog(Run *run) {
    Runs *runs = run->runs;
    if (runs->backlog_bytes > budget_limit() / BACKLOG_SHARE)
        return false;
    run->weight = sizeof *run + run->record.request.capacity + run->record.result.capacity;
    runs->backlog_bytes += run->weight;
    pthread_mutex_lock(&runs->lock);
    Run **link = &runs->steps;
    while (*link)
        link = &(*link)->next_step;
    *link = run;
    run->due_us = clock_steady_us() + STEP_COMMIT_WAIT_US;
    pthread_mutex_unlock(&runs->lock);
    return true;
}

int64_t runs_answer_late_steps(Runs *runs) {
    while (runs->unanswered_steps) {
        int64_t now_us = clock_steady_us();
        if (now_us - runs->checked_control_us > SLOW_STEP_US) {
            runs->checked_control_us = now_us;
            pool_set_aside(runs->control, SLOW_STEP_US);
        }
        pthread_mutex_lock(&runs->lock);
        Run *run = runs->steps;
        int64_t left_us = run ? run->due_us - now_us : STEP_COMMIT_WAIT_US;
        if (left_us > 0) {
            pthread_mutex_unlock(&runs->lock);
            return left_us;
        }
        runs->counts[run->operation - operations].late++;
        RunClient client = take_client_locked(run);
        RunAnswer answer = journal_unlogged_answer(
            run, "the server's disk is slow; it will be once the disk catches up", false);
        pthread_mutex_unlock(&runs->lock);
        client_tell(client, answer);
    }
    return -1;
}
