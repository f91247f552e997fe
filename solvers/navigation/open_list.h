/* The open list of an A* search: a binary heap of nodes, with the least estimate on top. */
#pragma once

typedef struct {
    float estimate;
    int node;
} OpenNode;

typedef struct {
    OpenNode *heap; /* the caller keeps room in it for every node */
    int count;
} OpenList;

static inline void open_list_add(OpenList *list, OpenNode item) {
    int at = list->count++;
    for (; at && list->heap[(at - 1) / 2].estimate > item.estimate; at = (at - 1) / 2)
        list->heap[at] = list->heap[(at - 1) / 2];
    list->heap[at] = item;
}

static inline int open_list_take(OpenList *list) {
    OpenNode *heap = list->heap, last = heap[--list->count];
    int best = heap[0].node, at = 0;
    for (int child = 1; child < list->count; at = child, child = 2 * at + 1) {
        child += child + 1 < list->count && heap[child + 1].estimate < heap[child].estimate;
        if (heap[child].estimate >= last.estimate)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return best;
}
