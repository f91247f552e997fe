#include "tests/fuzz/mutate.h"

#include "tests/fuzz/harness.h"

#include <math.h>
#include <stdlib.h>

double mutate_number(Random *random, double value) {
    static const double edges[] = {0,    1,   2,      3,      0.5,  1e-3,  1e-6, 1e-9,
                                   1e3,  1e6, 1e9,    1e12,   3e38, 1e300, 256,  65536,
                                   M_PI, 100, 0x1p31, 0x1p53, 10,   5e-324};
    double edge = edges[random_below(random, COUNT_OF(edges))];
    const double choices[] = {edge,      -edge,     -value,       value + 1,
                              value - 1, value * 2, value * edge, value + random_normal(random)};
    double choice = choices[random_below(random, COUNT_OF(choices))];
    return isfinite(choice) ? choice : edge;
}

/* The file is a libFuzzer dictionary: one word in quotes on each line. */
static const char *any_word(Random *random) {
    static Buffer file;
    static const char *words[4096] = {"name"};
    static size_t count = 1;
    const char *path = getenv("ROBOSOLVE_FUZZ_WORDS");
    if (path && !file.data && buffer_append_file(&file, path))
        for (char *rest = file.data, *word;
             count < COUNT_OF(words) && (word = strtok_r(rest, "\"\n", &rest));)
            words[count++] = word;
    return words[random_below(random, count)];
}

static json_t *any_value(Random *random) {
    double number = mutate_number(random, 1);
    switch (random_below(random, 8)) {
    case 0:
        return json_boolean(random_below(random, 4));
    case 1:
    case 2:
        return json_string(any_word(random));
    case 3:
        return json_pack("{sf}", any_word(random), number);
    case 4:
        return random_below(random, 2) ? json_pack("[ff]", number, mutate_number(random, number))
                                       : json_pack("[s]", any_word(random));
    default:
        return json_real(number);
    }
}

static json_t *mutate_value(Random *random, json_t *value);

static void mutate_array(Random *random, json_t *array) {
    size_t size = json_array_size(array), index = size ? random_below(random, size) : 0;
    json_t *item = json_array_get(array, index);
    size_t choice = random_below(random, 8);
    if (!item) {
        json_array_append(array, any_value(random));
    } else if (choice == 0) {
        json_array_remove(array, index);
    } else if (choice == 1) {
        json_array_insert(array, index, json_deep_copy(item));
    } else if (choice == 2 && json_is_number(item)) {
        item = mutate_value(random, item);
        for (size_t i = index; i < size; i++)
            json_array_set(array, i, item);
    } else {
        json_array_set(array, index, mutate_value(random, item));
    }
}

static void mutate_object(Random *random, json_t *object) {
    void *member = json_object_iter(object);
    for (size_t skip = random_below(random, json_object_size(object) + 1); skip > 0; skip--)
        member = json_object_iter_next(object, member);
    if (!member)
        json_object_set(object, any_word(random), any_value(random));
    else if (random_below(random, 12) == 0)
        json_object_del(object, json_object_iter_key(member));
    else
        json_object_iter_set(object, member, mutate_value(random, json_object_iter_value(member)));
}

static json_t *mutate_value(Random *random, json_t *value) {
    if (random_below(random, 16) == 0)
        return any_value(random);
    if (json_is_array(value))
        mutate_array(random, value);
    else if (json_is_object(value))
        mutate_object(random, value);
    else if (json_is_number(value))
        return json_real(mutate_number(random, json_number_value(value)));
    else
        return json_is_string(value) ? json_string(any_word(random)) : any_value(random);
    return value;
}

size_t mutate_json(Random *random, uint8_t *text, size_t size, size_t capacity) {
    Call call;
    size_t new_size = 0;
    Buffer copy = harness_copy(text, size);
    if (harness_open(&call, copy.data, size)) {
        do
            mutate_object(random, call.root.json);
        while (random_below(random, 3) == 0);
        const char *changed = json_dumps(call.root.json, JSON_COMPACT | JSON_REAL_PRECISION(12));
        new_size = changed && strlen(changed) <= capacity ? strlen(changed) : 0;
        if (new_size)
            memcpy(text, changed, new_size);
    }
    call_close(&call);
    buffer_free(&copy);
    return new_size;
}
