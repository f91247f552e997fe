#include "solvers/exercise/channels.h"

#include "base/common.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool channel_name_has_word(const char *name, const char *const *words, size_t count) {
    const unsigned char *text = (const unsigned char *)name;
    for (size_t length; *text; text += length) {
        for (length = 1; isalpha(text[0]) && isalpha(text[length]); length++)
            if (islower(text[length - 1]) && isupper(text[length]))
                break;
        for (size_t i = 0; i < count; i++)
            if (strlen(words[i]) == length &&
                strncasecmp((const char *)text, words[i], length) == 0)
                return true;
    }
    return false;
}

bool channel_is_angle(const char *name) {
    static const char *const words[] = {"roll", "pitch", "yaw", "heading", "euler"};
    return channel_name_has_word(name, words, COUNT_OF(words));
}

bool channel_is_gyroscope(const char *name) {
    static const char *const parts[] = {"gyr", "angular", "rotation", "omega", "deg/s", "rad/s"};
    static const char *const words[] = {"gx", "wx", "dps"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strcasestr(name, parts[i]))
            return true;
    return channel_name_has_word(name, words, COUNT_OF(words));
}

static int compare_names(const void *a, const void *b) {
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

void channels_sort(const char **names, size_t count) {
    qsort(names, count, sizeof *names, compare_names);
}

/* Where `names` has `name` with `axis` in place of the letter at `at`, or NULL. */
static const char **find_axis(const char **names, size_t count, const char *name, size_t at,
                              char axis) {
    for (const char **other = names; other < names + count; other++)
        if (*other && strncasecmp(*other, name, at) == 0 &&
            tolower((unsigned char)(*other)[at]) == axis &&
            strcasecmp(*other + at + 1, name + at + 1) == 0)
            return other;
    return NULL;
}

/* Moves the triad whose x is names[first] out of `names`, if there is one. */
static bool take_triad(const char **names, size_t count, size_t first, const char *triad[3]) {
    const char *name = names[first];
    for (size_t at = 0; name && name[at]; at++) {
        if (tolower((unsigned char)name[at]) != 'x')
            continue;
        const char **y = find_axis(names, count, name, at, 'y');
        const char **z = find_axis(names, count, name, at, 'z');
        if (y && z) {
            memcpy(triad, (const char *[]){name, *y, *z}, 3 * sizeof *triad);
            names[first] = *y = *z = NULL;
            return true;
        }
    }
    return false;
}

Channels channels_arrange(const char **names, size_t count) {
    const char *rest[MAX_CHANNELS], *triads[MAX_CHANNELS / 3 + 1][3];
    Channels channels = {.count = count};
    channels_sort(memcpy(rest, names, count * sizeof *names), count);
    for (size_t i = 0; i < count; i++)
        channels.triads += take_triad(rest, count, i, triads[channels.triads]);
    for (size_t axis = 0; axis < 3; axis++)
        for (size_t triad = 0; triad < channels.triads; triad++)
            *names++ = triads[triad][axis];
    for (size_t i = 0; i < count; i++)
        if (rest[i])
            *names++ = rest[i];
    return channels;
}
