#include "solvers/navigation/grid_search.h"

#include "base/budget.h"
#include "solvers/navigation/open_list.h"

#include <stdlib.h>

enum {
    FIRST_CAPACITY = 512,
    NODES_PER_REPORT = 1024,
    NOWHERE = -1
};

/* Overrating what is left spares the search the many ways of nearly the same length. */
static const float haste = 1.04F;

typedef struct {
    GridCell cell;
    int parent; /* NOWHERE for a start */
    float cost;
} Node;

typedef struct {
    const BitGrid *rows;
    BitGrid columns;
    GridCell goal;
    Node *nodes;   /* a cell that is reached again more cheaply gets a new one */
    OpenList open; /* with as much room as `nodes` */
    int *table;    /* twice as much: one more than each cell's latest node, by open addressing */
    int count, capacity;
    bool failed;
} Search;

static float octile(GridCell a, GridCell b) {
    int across = abs(a.x - b.x), up = abs(a.y - b.y), diagonal = across < up ? across : up;
    return (float)(across + up) + ((float)M_SQRT2 - 2) * (float)diagonal;
}

static bool same_cell(GridCell a, GridCell b) {
    return a.x == b.x && a.y == b.y;
}

static int *slot_of(const Search *search, GridCell cell) {
    uint64_t hash = ((uint64_t)cell.x << 16 | (uint64_t)cell.y) * 0x9e3779b97f4a7c15 >> 32;
    for (;; hash++) {
        int *slot = &search->table[hash & (2 * (uint64_t)search->capacity - 1)];
        if (!*slot || same_cell(search->nodes[*slot - 1].cell, cell))
            return slot;
    }
}

static bool make_room(Search *search) {
    size_t capacity = search->capacity ? 2 * (size_t)search->capacity : FIRST_CAPACITY;
    Node *nodes = budget_realloc(search->nodes, capacity * sizeof *nodes);
    search->nodes = nodes ? nodes : search->nodes;
    OpenNode *heap = budget_realloc(search->open.heap, capacity * sizeof *heap);
    search->open.heap = heap ? heap : search->open.heap;
    budget_free(search->table);
    search->table = budget_calloc(2 * capacity, sizeof *search->table);
    if (!nodes || !heap || !search->table)
        return false;
    search->capacity = (int)capacity;
    for (int i = 0; i < search->count; i++)
        *slot_of(search, nodes[i].cell) = i + 1;
    return true;
}

static void reach(Search *search, GridCell cell, int parent, float cost) {
    if (search->failed ||
        (search->failed = search->count == search->capacity && !make_room(search)))
        return;
    int *slot = slot_of(search, cell);
    /* A small saving is not worth searching on from there again. */
    if (*slot && search->nodes[*slot - 1].cost <= cost + 0.5F)
        return;
    open_list_add(&search->open,
                  (OpenNode){cost + haste * octile(cell, search->goal), search->count});
    search->nodes[search->count] = (Node){cell, parent, cost};
    *slot = ++search->count;
}

/* Along row `y` from `x`: the goal, or the first cell at which a wall beside the row ends. NOWHERE
 * if the row is blocked before either. The fence ends every scan. */
static inline int scan(const BitGrid *grid, int x, int y, int step, int goal_x, int goal_y) {
    const uint64_t *row = bit_grid_row(grid, y);
    const uint64_t *above = row + grid->stride, *below = row - grid->stride;
    int word = (x + step) >> 6, bit = (x + step) & 63, stop;
    uint64_t mask = step > 0 ? UINT64_MAX << bit : UINT64_MAX >> (63 - bit);
    for (;; word += step, mask = UINT64_MAX) {
        bool last = word + step < 0 || word + step == (int)grid->stride;
        int next = last ? word : word + step;
        uint64_t a = above[word], b = below[word];
        uint64_t next_a = step > 0 ? a >> 1 | above[next] << 63 : a << 1 | above[next] >> 63;
        uint64_t next_b = step > 0 ? b >> 1 | below[next] << 63 : b << 1 | below[next] >> 63;
        uint64_t stops = (row[word] | (a & ~next_a) | (b & ~next_b)) & mask;
        if (stops) {
            stop = 64 * word + (step > 0 ? __builtin_ctzll(stops) : 63 - __builtin_clzll(stops));
            break;
        }
    }
    if (y == goal_y && step * (goal_x - x) > 0 && step * (stop - goal_x) >= 0)
        return goal_x;
    return row[word] >> (stop & 63) & 1 ? NOWHERE : stop;
}

static int scan_row(const Search *search, GridCell at, int step) {
    return step > 0 ? scan(search->rows, at.x, at.y, 1, search->goal.x, search->goal.y)
                    : scan(search->rows, at.x, at.y, -1, search->goal.x, search->goal.y);
}

static int scan_column(const Search *search, GridCell at, int step) {
    return step > 0 ? scan(&search->columns, at.y, at.x, 1, search->goal.y, search->goal.x)
                    : scan(&search->columns, at.y, at.x, -1, search->goal.y, search->goal.x);
}

/* Whether the cell (dx, dy) from `at` is blocked, and the one (ex, ey) beyond that is clear. */
static bool opens(const BitGrid *grid, GridCell at, int dx, int dy, int ex, int ey) {
    return bit_grid_at(grid, at.x + dx, at.y + dy) &&
           !bit_grid_at(grid, at.x + dx + ex, at.y + dy + ey);
}

static void reach_from(Search *search, int parent, GridCell cell) {
    if (cell.x != NOWHERE && cell.y != NOWHERE)
        reach(search, cell, parent,
              search->nodes[parent].cost + octile(search->nodes[parent].cell, cell));
}

/* What branches off a diagonal is queued straight from its start, which saves most nodes. */
static void jump(Search *search, int parent, int dx, int dy) {
    GridCell at = search->nodes[parent].cell;
    if (!dx || !dy) {
        reach_from(search, parent,
                   dx ? (GridCell){scan_row(search, at, dx), at.y}
                      : (GridCell){at.x, scan_column(search, at, dy)});
        return;
    }
    for (;;) {
        at = (GridCell){at.x + dx, at.y + dy};
        if (bit_grid_at(search->rows, at.x, at.y))
            return;
        if (same_cell(at, search->goal) || opens(search->rows, at, -dx, 0, 0, dy) ||
            opens(search->rows, at, 0, -dy, dx, 0)) {
            reach_from(search, parent, at);
            return;
        }
        reach_from(search, parent, (GridCell){scan_row(search, at, dx), at.y});
        reach_from(search, parent, (GridCell){at.x, scan_column(search, at, dy)});
    }
}

/* The last move of the way between two cells that goes diagonally first. */
static GridCell last_move(GridCell from, GridCell to) {
    int across = abs(to.x - from.x), up = abs(to.y - from.y);
    return (GridCell){across < up     ? 0
                      : to.x > from.x ? 1
                                      : -1,
                      up < across     ? 0
                      : to.y > from.y ? 1
                                      : -1};
}

static void expand(Search *search, int index) {
    Node node = search->nodes[index];
    if (node.parent == NOWHERE) {
        for (int i = 0; i < 9; i++)
            if (i != 4)
                jump(search, index, i % 3 - 1, i / 3 - 1);
        return;
    }
    GridCell move = last_move(search->nodes[node.parent].cell, node.cell);
    int dx = move.x, dy = move.y;
    jump(search, index, dx, dy);
    if (dx && dy) {
        jump(search, index, dx, 0);
        jump(search, index, 0, dy);
        if (opens(search->rows, node.cell, -dx, 0, 0, dy))
            jump(search, index, -dx, dy);
        if (opens(search->rows, node.cell, 0, -dy, dx, 0))
            jump(search, index, dx, -dy);
        return;
    }
    for (int side = -1; side <= 1; side += 2)
        if (opens(search->rows, node.cell, side * dy, side * dx, dx, dy))
            jump(search, index, dx + side * dy, dy + side * dx);
}

/* Writes every cell from the node back to its start, unless `cells` is NULL. Returns how many. */
static size_t trace_back(const Search *search, int index, GridCell *cells) {
    GridCell at = search->nodes[index].cell;
    for (size_t count = 0;;) {
        if (cells)
            cells[count] = at;
        count++;
        int parent = search->nodes[index].parent;
        if (parent == NOWHERE)
            return count;
        GridCell move = last_move(search->nodes[parent].cell, at);
        at = (GridCell){at.x - move.x, at.y - move.y};
        index = same_cell(at, search->nodes[parent].cell) ? parent : index;
    }
}

/* Keeps only the cells at which sight is lost, found by doubling and halving, and reverses them. */
static size_t pull_taut(const BitGrid *grid, GridCell *cells, size_t count) {
    size_t kept = 1;
    for (size_t seen = 0; seen + 1 < count;) {
        GridCell from = cells[seen++];
        bool growing = true;
        for (size_t stride = 4; stride; stride = growing ? 2 * stride : stride / 2) {
            size_t next = seen + stride < count ? seen + stride : count - 1;
            bool clear = next > seen && bit_grid_line_is_clear(grid, from, cells[next]);
            growing &= clear;
            seen = clear ? next : seen;
        }
        cells[kept++] = cells[seen];
    }
    for (size_t i = 0; i < kept / 2; i++) {
        GridCell first = cells[i];
        cells[i] = cells[kept - 1 - i];
        cells[kept - 1 - i] = first;
    }
    return kept;
}

static SearchOutcome run(Search *search, const Task *task, GridRoute *route) {
    while (search->open.count && !search->failed) {
        int index = open_list_take(&search->open);
        GridCell cell = search->nodes[index].cell;
        if (*slot_of(search, cell) != index + 1)
            continue;
        if (same_cell(cell, search->goal)) {
            size_t count = trace_back(search, index, NULL);
            if (!(route->corners = budget_malloc(count * sizeof *route->corners)))
                return SEARCH_GAVE_UP;
            trace_back(search, index, route->corners);
            route->count = pull_taut(search->rows, route->corners, count);
            return SEARCH_FOUND;
        }
        if (++route->expanded % NODES_PER_REPORT == 0 && task_cancelled(task))
            return SEARCH_GAVE_UP;
        expand(search, index);
    }
    return search->failed ? SEARCH_GAVE_UP : SEARCH_NO_WAY;
}

SearchOutcome grid_search(const BitGrid *blocked, const SearchStart *starts, size_t start_count,
                          GridCell goal, const Task *task, GridRoute *route) {
    *route = (GridRoute){0};
    Search search = {.rows = blocked, .goal = goal};
    if (!bit_grid_create(&search.columns, blocked->height, blocked->width))
        return SEARCH_GAVE_UP;
    bit_grid_transpose(&search.columns, blocked);
    for (size_t i = 0; i < start_count; i++)
        reach(&search, starts[i].cell, NOWHERE, (float)starts[i].cost);
    SearchOutcome outcome = run(&search, task, route);
    bit_grid_free(&search.columns);
    budget_free(search.nodes);
    budget_free(search.open.heap);
    budget_free(search.table);
    return outcome;
}
