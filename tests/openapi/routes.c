/* Prints the daemon's routes, one "METHOD path" a line, for check.py. */
#include "server/routes/router.h"

#include <stdio.h>

static void print_with(const Route *route, const char *wildcard, const char *name) {
    const char *at = strstr(route->path, wildcard);
    printf("%s %.*s%s%s\n", route->method, (int)(at - route->path), route->path, name,
           at + strlen(wildcard));
}

int main(void) {
    for (const Route *route = routes; route < routes + route_count; route++) {
        if (strstr(route->path, "{operation}"))
            for (size_t i = 0; i < OPERATION_COUNT; i++)
                print_with(route, "{operation}", operations[i].name);
        else if (strstr(route->path, "{collection}"))
            for (size_t i = 0; i < RESOURCE_TYPE_COUNT; i++)
                print_with(route, "{collection}", resource_types[i]->collection);
        else
            printf("%s %s\n", route->method, route->path);
    }
    return 0;
}
