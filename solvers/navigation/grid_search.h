/* The shortest way across a grid, by jump point search (Harabor and Grastien, 2011): A* that queues
 * only the cells where a shortest way may have to turn. It is then pulled taut. */
#pragma once

#include "solvers/navigation/bit_grid.h"
#include "solvers/task.h"

typedef enum {
    SEARCH_FOUND,
    SEARCH_NO_WAY,
    SEARCH_GAVE_UP /* cancelled, or out of memory */
} SearchOutcome;

typedef struct {
    GridCell cell;
    double cost; /* in cells, of getting there */
} SearchStart;

typedef struct {
    GridCell *corners; /* from a start to the goal, in sight of each other; for budget_free */
    size_t count;
    size_t expanded; /* a measure of the work done, whatever the outcome */
} GridRoute;

/* `blocked` is fenced, and the starts and the goal are clear cells of it. */
SearchOutcome grid_search(const BitGrid *blocked, const SearchStart *starts, size_t start_count,
                          GridCell goal, const Task *task, GridRoute *route);
