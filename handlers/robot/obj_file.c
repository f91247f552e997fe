#include "handlers/robot/obj_file.h"

#include "base/buffer.h"
#include "base/number.h"
#include "solvers/geometry/holes.h"

#include <ctype.h>

typedef struct {
    Buffer used;     /* a byte for each vertex so far */
    bool unfinished; /* the last geometry cannot be the end of a mesh */
} ObjScan;

/* Moves `at` to the next word of the line, and returns its length. */
static size_t next_word(const char **at, const char *end) {
    while (*at < end && isspace((unsigned char)**at))
        ++*at;
    size_t length = 0;
    while (*at + length < end && !isspace((unsigned char)(*at)[length]))
        length++;
    return length;
}

/* Marks the vertices of a face, line or point, and returns how many it has. */
static size_t use_vertices(ObjScan *scan, const char *at, const char *end) {
    size_t corners = 0;
    for (size_t length; (length = next_word(&at, end)); at += length) {
        double number = 0, count = (double)scan->used.size;
        number_parse(at, at + length, &number);
        double index = number < 0 ? count + number : number - 1;
        if (index >= 0 && index < count)
            scan->used.data[(size_t)index] = true;
        corners += number != 0;
    }
    return corners;
}

static void scan_line(ObjScan *scan, const char *at, const char *end) {
    size_t length = next_word(&at, end);
    if (length == 1 && *at == 'v') {
        buffer_append(&scan->used, &(bool){false}, 1);
        scan->unfinished = true;
    } else if (length == 1 && (*at == 'f' || *at == 'l' || *at == 'p')) {
        bool goes_on = memchr(at, '\\', (size_t)(end - at));
        scan->unfinished = use_vertices(scan, at + 1, end) < 3 && *at == 'f' && !goes_on;
    }
}

/* Exporters do leave a few stray vertices, but seldom the last one. */
static bool has_lost_faces(const Buffer *used) {
    size_t unused = 0;
    for (size_t i = 0; i < used->size; i++)
        unused += !used->data[i];
    return unused && (20 * unused > used->size || !used->data[used->size - 1]);
}

bool obj_is_cut_short(const char *text, size_t size, const Triangle *triangles, size_t count) {
    ObjScan scan = {0};
    for (const char *line = text, *end = text + size; line < end;) {
        const char *line_end = line;
        while (line_end < end && *line_end != '\n' && *line_end != '\r')
            line_end++;
        scan_line(&scan, line, line_end);
        line = line_end + (line_end < end);
    }
    bool lacks_faces = has_lost_faces(&scan.used);
    buffer_free(&scan.used);
    return scan.unfinished || (lacks_faces && triangles_have_holes(triangles, count));
}
