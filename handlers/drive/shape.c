#include "handlers/drive/readers.h"
#include "handlers/requests/planar.h"

#define COMMON_FIELDS "shape period duration origin mirror "

static const double least_size = 1e-3, most_size = 1e4;   /* m */
static const double least_period = 0.01, most_time = 1e6; /* s */

enum {
    MAX_KNOTS = 1000
};

const char *const shape_names[SHAPE_KINDS] = {"circle", "figure_eight", "lemniscate", "s_curve",
                                              "waypoints"};

/* The defaults are the paper's. */
static const struct {
    const char *fields;
    const char *size_x, *size_y;
    Vector2 size;
    double period;
} forms[SHAPE_KINDS] = {
    [SHAPE_CIRCLE] = {COMMON_FIELDS "radius center", "radius", NULL, {0.3, 0}, 20},
    [SHAPE_FIGURE_EIGHT] =
        {COMMON_FIELDS "width height center", "width", "height", {0.5, 0.25}, 30},
    [SHAPE_LEMNISCATE] = {COMMON_FIELDS "width center", "width", NULL, {0.7, 0}, 30},
    [SHAPE_S_CURVE] = {COMMON_FIELDS "length amplitude", "length", "amplitude", {1.5, 0.3}, 20},
    [SHAPE_WAYPOINTS] = {COMMON_FIELDS "points", NULL, NULL, {1, 0}, 30},
};

static const Vector2 paper_waypoints[] = {{0, 0},     {0.3, 0.1},  {0.6, 0.4},
                                          {0.3, 0.4}, {0.05, 0.3}, {-0.15, 0}};

static Vector2 read_place(Field field) {
    double place[2] = {0};
    field_numbers(field, place, 2, -POSE_LIMIT, POSE_LIMIT);
    return (Vector2){place[0], place[1]};
}

static double read_size(const Field *object, const char *name, double fallback) {
    return name ? field_number_or(field_at(object, name), fallback, least_size, most_size)
                : fallback;
}

static bool read_knots(Field points, Arena *arena, PathShape *shape) {
    size_t count =
        field_given(points) ? field_array(points, 3, MAX_KNOTS) : COUNT_OF(paper_waypoints);
    if (!count)
        return false;
    Moving *knots = arena_alloc(arena, count * sizeof *knots);
    if (!knots)
        return call_out_of_memory(points.call);
    for (size_t i = 0; i < count; i++)
        knots[i] = (Moving){.place = field_given(points) ? read_place(field_item(&points, i))
                                                         : paper_waypoints[i]};
    /* The spline is closed whether or not the first point is repeated at the end. */
    count -= vector2_length(vector2_subtract(knots[0].place, knots[count - 1].place)) == 0;
    shape_fit_spline(knots, count);
    shape->knots = knots;
    shape->knot_count = count;
    return true;
}

static PlanarPose read_origin(const Field *object) {
    Field origin = field_at(object, "origin"), center = field_at(object, "center");
    if (field_given(origin) && field_given(center))
        field_fail(center, "cannot go with origin, which places the shape too");
    if (field_given(origin))
        return read_planar_pose(origin);
    Vector2 place = field_given(center) ? read_place(center) : (Vector2){0, 0};
    return (PlanarPose){place.x, place.y, 0};
}

bool read_shape(const Field *object, Arena *arena, Trajectory *trajectory) {
    PathShapeKind kind =
        (PathShapeKind)field_choice(field_at(object, "shape"), shape_names, SHAPE_KINDS);
    if (!call_ok(object->call) || !field_object(*object, forms[kind].fields))
        return false;
    PathShape shape = {.kind = kind, .origin = read_origin(object)};
    shape.period =
        field_number_or(field_at(object, "period"), forms[kind].period, least_period, most_time);
    /* A second size that is left out keeps the paper's proportions. */
    Vector2 usual = forms[kind].size;
    shape.scale.x = read_size(object, forms[kind].size_x, usual.x);
    shape.scale.y = read_size(object, forms[kind].size_y,
                              usual.y ? usual.y * (shape.scale.x / usual.x) : shape.scale.x);
    if (field_bool_or(field_at(object, "mirror"), false))
        shape.scale.y = -shape.scale.y;
    double duration = field_number_or(field_at(object, "duration"), shape.period, 1e-3, most_time);
    if (kind == SHAPE_WAYPOINTS && !read_knots(field_at(object, "points"), arena, &shape))
        return false;
    *trajectory = trajectory_of_shape(&shape, duration);
    return call_ok(object->call);
}
