/* What long work needs from its caller: a place to report progress, word of cancellation, and idle
 * threads. Every function takes a NULL task, which runs serially and is never cancelled. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef void TaskBody(void *argument, size_t index);

typedef struct {
    /* Raises the progress to `fraction`; false once cancelled. Called from any thread. */
    bool (*report)(void *context, double fraction);
    void (*for_each)(void *context, size_t count, TaskBody *body, void *argument);
    void *context;
    double start, span; /* the part of the whole job that this task stands for */
} Task;

/* False once the work should stop. Costs about 30 ns; call it at least ten times a second. */
bool task_report(const Task *task, double fraction);
bool task_cancelled(const Task *task);

/* A task whose progress from 0 to 1 is this one's from `from` to `to`. */
Task task_part(const Task *task, double from, double to);

/* Runs body(argument, 0..count-1) in any order, on this thread and on idle workers, and reports
 * the progress. An item should take 0.1 ms or more. False if cancelled: items were then skipped. */
bool task_for_each(const Task *task, size_t count, TaskBody *body, void *argument);
