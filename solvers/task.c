#include "solvers/task.h"

#include <stdatomic.h>

bool task_report(const Task *task, double fraction) {
    return !task || !task->report ||
           task->report(task->context, task->start + task->span * fraction);
}

bool task_cancelled(const Task *task) {
    return !task_report(task, 0);
}

Task task_part(const Task *task, double from, double to) {
    Task part = task ? *task : (Task){0};
    part.start += part.span * from;
    part.span *= to - from;
    return part;
}

typedef struct {
    const Task *task;
    TaskBody *body;
    void *argument;
    size_t count;
    atomic_size_t done;
} Loop;

static void run_item(void *argument, size_t index) {
    Loop *loop = argument;
    if (task_cancelled(loop->task))
        return;
    loop->body(loop->argument, index);
    task_report(loop->task, (double)++loop->done / (double)loop->count);
}

bool task_for_each(const Task *task, size_t count, TaskBody *body, void *argument) {
    Loop loop = {.task = task, .body = body, .argument = argument, .count = count};
    if (task && task->for_each && count > 1)
        task->for_each(task->context, count, run_item, &loop);
    else
        for (size_t i = 0; i < count; i++)
            run_item(&loop, i);
    return !task_cancelled(task);
}
