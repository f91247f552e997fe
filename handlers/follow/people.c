#include "handlers/follow/people.h"

#include "handlers/follow/model.h"
#include "handlers/requests/planar.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

#define CLOCK_SKEW 0.1 /* s by which a sighting may be newer than the pose */
#define LARGEST_ID ((int64_t)1 << 53)

enum {
    MOST_PEOPLE = 256
};

/* A hash of its text, so that 7 and "7" are one person. */
static uint64_t read_id(Field field) {
    static const unsigned char key[crypto_shorthash_KEYBYTES];
    char digits[24] = "";
    const char *text = digits;
    if (json_is_string(field.json))
        text = field_text(field);
    else if (json_is_number(field.json))
        snprintf(digits, sizeof digits, "%lld",
                 (long long)field_integer(field, -LARGEST_ID, LARGEST_ID));
    else
        field_fail(field, "must be the id of a person: an integer or a string");
    uint64_t id;
    crypto_shorthash((unsigned char *)&id, (const unsigned char *)text, strlen(text), key);
    return id | 1;
}

static Vector2 read_position(Field field) {
    double xy[2] = {0, 0};
    field_numbers(field, xy, 2, -POSE_LIMIT, POSE_LIMIT);
    return (Vector2){xy[0], xy[1]};
}

static void read_list(Field list, People *people) {
    size_t count = field_array(list, 0, MOST_PEOPLE);
    Bystander *others = count ? call_alloc(list.call, count, sizeof *others) : NULL;
    people->others = others;
    for (size_t i = 0; others && i < count; i++) {
        Field item = field_item(&list, i);
        if (!field_object(item, "id position radius"))
            return;
        Bystander person = {.id = read_id(field_at(&item, "id"))};
        person.position = read_position(field_at(&item, "position"));
        person.radius =
            fmax(field_number_or(field_at(&item, "radius"), 0, 0, WIDEST_BYSTANDER), PERSON_RADIUS);
        if (person.id != people->target) {
            others[people->other_count++] = person;
        } else if (people->has_target) {
            field_fail(field_at(&item, "id"), "is the target's, and so is an earlier one");
        } else {
            people->has_target = true;
            people->sighting.position = person.position;
        }
    }
}

static void read_time(Field field, double t, Sighting *sighting) {
    sighting->stamped = field_given(field);
    double time = field_number_or(field, t, -TIME_LIMIT, TIME_LIMIT);
    if (time > t + CLOCK_SKEW)
        field_fail(field, "is %.3g s after t: the two must be on one clock", time - t);
    sighting->time = fmin(time, t);
}

People read_people(const Field *request, double t) {
    Field person = field_at(request, "person"), list = field_at(request, "people");
    Field target = field_at(request, "target");
    People people = {.has_target = field_given(person)};
    people.sighting.relative = field_choice_or(field_at(request, "person_frame"), FORM_WORLD,
                                               follow_form_names, FORM_COUNT) == FORM_ROBOT;
    read_time(field_at(request, "person_time"), t, &people.sighting);
    if (field_given(target))
        people.target = read_id(target);
    if (field_given(person))
        people.sighting.position = read_position(person);
    if (field_given(list) && field_given(person))
        field_fail(list, "takes the place of person; send only one of them");
    else if (field_given(list) && !field_given(target))
        field_fail(target, "is required with people: the id of the one to follow");
    else if (field_given(list))
        read_list(list, &people);
    return people;
}
