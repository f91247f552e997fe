/* Shapes, meshes and trees of balls, each against a plain way to the same answer. */
#include "base/budget.h"
#include "solvers/geometry/holes.h"
#include "solvers/geometry/skin.h"
#include "solvers/geometry/sphere_cover.h"
#include "tests/robot/solids.h"

static Arena arena = {.limit = GIB};

static int free_arena(void **state) {
    (void)state;
    arena_free(&arena);
    return 0;
}

static Vector3 nearest_in(const Shape *shape, Vector3 point) {
    Vector3 p = frame_unrotate(&shape->pose, vector3_subtract(point, shape->pose.origin));
    Vector3 half = shape->half;
    if (shape->kind == SHAPE_SPHERE)
        return frame_point(&shape->pose, vector3_scale(p, fmin(1, half.x / vector3_length(p))));
    double shrink = shape->kind == SHAPE_CYLINDER ? fmin(1, half.x / hypot(p.x, p.y)) : 1;
    return frame_point(&shape->pose, (Vector3){fmax(fmin(shrink * p.x, half.x), -half.x),
                                               fmax(fmin(shrink * p.y, half.y), -half.y),
                                               fmax(fmin(p.z, half.z), -half.z)});
}

/* Alternating projections come down to the gap from above. */
static double gap_between(const Shape *a, const Shape *b) {
    Vector3 point = nearest_in(a, b->pose.origin);
    for (int i = 0; i < 3000; i++)
        point = nearest_in(a, nearest_in(b, point));
    return distance_to_shape(b, point);
}

static void shapes_are_as_near_as_projections_find(void **state) {
    (void)state;
    Random random = {1};
    for (int i = 0; i < 600; i++) {
        Shape a = random_shape(&random, 0.15), b = random_shape(&random, 0.15);
        /* Parallel faces and axes are the usual case in a cell. */
        if (i % 3 == 0)
            b.pose = (Frame){a.pose.x, a.pose.y, a.pose.z, b.pose.origin};
        double gap = gap_between(&a, &b);
        assert_true(shapes_are_within(&a, &b, gap + 1e-9));
        assert_true(gap < 1e-3 || !shapes_are_within(&a, &b, gap - 2e-4));
    }
}

static void a_mesh_of_a_box_is_as_near_as_the_box(void **state) {
    (void)state;
    Random random = {2};
    Shape box = {SHAPE_BOX, FRAME_IDENTITY, {0.1, 0.2, 0.005}, NULL};
    Triangle triangles[BOX_TRIANGLES];
    box_triangles(&box, triangles);
    Shape mesh = {.kind = SHAPE_MESH, .mesh = mesh_create(&arena, triangles, BOX_TRIANGLES)};
    for (int i = 0; i < 300; i++) {
        mesh.pose = box.pose = random_pose(&random, 0.1);
        Shape other = random_shape(&random, 0.2);
        double gap = gap_between(&box, &other);
        assert_true(shapes_are_within(&mesh, &other, gap + 1e-6));
        assert_true(gap < 1e-3 || !shapes_are_within(&mesh, &other, gap - 2e-4));
    }
}

/* Turns the triangles of a box that is centred on `centre` to face outwards, or else inwards. */
static void orient(Triangle *triangles, Vector3 centre, bool outwards) {
    for (Triangle *t = triangles; t < triangles + BOX_TRIANGLES; t++)
        if ((vector3_dot(triangle_normal(t), vector3_subtract(triangle_middle(t), centre)) > 0) !=
            outwards)
            *t = (Triangle){{t->corners[0], t->corners[2], t->corners[1]}};
}

/* A room with thick walls, and in it two boxes that overlap. */
static void a_closed_mesh_contains_its_material(void **state) {
    (void)state;
    Random random = {7};
    Shape boxes[4] = {{SHAPE_BOX, FRAME_IDENTITY, {0.5, 0.5, 0.5}, NULL},
                      {SHAPE_BOX, FRAME_IDENTITY, {0.4, 0.4, 0.4}, NULL},
                      {SHAPE_BOX, random_pose(&random, 0.05), {0.2, 0.1, 0.2}, NULL},
                      {SHAPE_BOX, random_pose(&random, 0.05), {0.2, 0.2, 0.1}, NULL}};
    Triangle triangles[4 * BOX_TRIANGLES];
    for (size_t i = 0; i < 4; i++) {
        box_triangles(&boxes[i], triangles + i * BOX_TRIANGLES);
        orient(triangles + i * BOX_TRIANGLES, boxes[i].pose.origin, i != 1);
    }
    const Mesh *mesh = mesh_create(&arena, triangles, COUNT_OF(triangles));
    const Mesh *open = mesh_create(&arena, triangles + 2, BOX_TRIANGLES - 2);
    for (int i = 0; i < 2000; i++) {
        Vector3 point = random_point(&random, i % 2 ? 0.6 : 0.2);
        bool in[4];
        for (size_t k = 0; k < 4; k++)
            in[k] = distance_to_shape(&boxes[k], point) == 0;
        assert_int_equal(mesh_contains(mesh, point), (in[0] && !in[1]) || in[2] || in[3]);
        assert_false(mesh_contains(open, point));
    }
}

static void one_loose_ball_inside_a_mesh_is_found(void **state) {
    (void)state;
    Triangle triangles[BOX_TRIANGLES];
    box_triangles(&(Shape){SHAPE_BOX, FRAME_IDENTITY, {0.1, 0.1, 0.1}, NULL}, triangles);
    Solid mesh = solid_of_shape("", &(Shape){SHAPE_MESH,
                                             FRAME_IDENTITY,
                                             {0, 0, 0},
                                             mesh_create(&arena, triangles, BOX_TRIANGLES)});
    mesh.filled = true;
    Ball balls[] = {
        {{0, 0, 0}, 0.02F}, {{0.03F, 0, 0}, 0.02F}, {{0.5F, 0, 0}, 0.02F}, {{1, 0, 0}, 0.02F}};
    Solid link = solid_of_tree("", sphere_tree_create(&arena, balls, COUNT_OF(balls)), 0);
    for (int step = 0; step < 6; step++) {
        FloatFrame pose = float_frame_from(&FRAME_IDENTITY);
        pose.origin.x = -0.25F * (float)step;
        assert_int_equal(solids_are_within(&mesh, &link, &pose, 0, NULL), step % 2 == 0);
    }
}

/* Each triangle of the second box is moved a little, so that it shares no edge. */
static void an_opening_gets_a_lid_and_a_crack_does_not(void **state) {
    (void)state;
    Random random = {8};
    Triangle box[BOX_TRIANGLES];
    box_triangles(&(Shape){SHAPE_BOX, random_pose(&random, 1), {0.1, 0.1, 0.2}, NULL}, box);
    Buffer open = {0}, cracked = {0};
    buffer_append(&open, box + 4, sizeof box - 4 * sizeof *box);
    assert_false(triangles_have_holes(box, BOX_TRIANGLES));
    assert_true(triangles_have_holes(box + 4, BOX_TRIANGLES - 4));
    triangles_close_holes(&open, 0.001);
    assert_false(triangles_have_holes((Triangle *)open.data, open.size / sizeof *box));
    for (size_t i = 0; i < BOX_TRIANGLES; i++)
        for (size_t k = 0; k < 3; k++)
            box[i].corners[k].x += 1e-5F * (float)i;
    buffer_append(&cracked, box, sizeof box);
    triangles_close_holes(&cracked, 0.001);
    assert_int_equal(cracked.size, sizeof box);
    buffer_free(&open);
    buffer_free(&cracked);
}

static Solid random_cloud(Random *random, Ball *balls, size_t count) {
    for (size_t i = 0; i < count; i++)
        balls[i] =
            (Ball){float3_from(random_point(random, 0.1)), (float)random_between(random, 0, 0.02)};
    return solid_of_tree("", sphere_tree_create(&arena, balls, count), 0);
}

static void assert_gap(const Solid *a, const Solid *b, const Frame *b_in_a, double gap) {
    FloatFrame pose = float_frame_from(b_in_a);
    assert_near(solids_gap(a, b, &pose, 0.5F), fmin(fmax(gap, 0), 0.5), 6e-4);
}

static void trees_are_as_near_as_their_nearest_balls(void **state) {
    (void)state;
    Random random = {3};
    static const size_t counts[] = {1, 2, 8, 9, 70, 300};
    for (size_t i = 0; i < 72; i++) {
        Ball first[300], second[300];
        size_t m = counts[i % 6], n = counts[i / 6 % 6];
        Solid a = random_cloud(&random, first, m), b = random_cloud(&random, second, n);
        Frame pose = random_pose(&random, 0.25), back = frame_inverse(&pose);
        Shape shape = random_shape(&random, 0.1);
        double to_tree = INFINITY, to_shape = INFINITY, top = -INFINITY;
        for (size_t k = 0; k < n; k++) {
            Vector3 centre = frame_point(&pose, float3_widen(second[k].centre));
            for (size_t j = 0; j < m; j++)
                to_tree = fmin(to_tree, vector3_distance(centre, float3_widen(first[j].centre)) -
                                            first[j].radius - second[k].radius);
            to_shape = fmin(to_shape, distance_to_shape(&shape, centre) - second[k].radius);
            top = fmax(top, second[k].centre.z + second[k].radius);
        }
        Solid other = solid_of_shape("", &shape);
        assert_gap(&a, &b, &pose, to_tree);
        assert_gap(&other, &b, &pose, to_shape);
        assert_gap(&b, &other, &back, to_shape);
        if (shape.kind == SHAPE_BOX) {
            Triangle triangles[BOX_TRIANGLES];
            box_triangles(&shape, triangles);
            other = solid_of_shape("", &(Shape){SHAPE_MESH,
                                                FRAME_IDENTITY,
                                                {0, 0, 0},
                                                mesh_create(&arena, triangles, BOX_TRIANGLES)});
            other.filled = true;
            assert_gap(&other, &b, &pose, to_shape);
        }
        assert_near(solid_extreme(&b, (Vector3){0, 0, 1}), top, 1e-6);
        assert_true(solid_reaches(&b, (Float3){0, 0, 1}, (float)(top - 1e-5)));
        assert_false(solid_reaches(&b, (Float3){0, 0, 1}, (float)(top + 1e-5)));
    }
}

static void assert_covered(const SphereCover *cover, const Triangle *triangles, size_t count) {
    Random random = {4};
    for (int sample = 0; sample < 4000; sample++) {
        const Float3 *corners = triangles[random_below(&random, count)].corners;
        /* Many samples lie on an edge or a corner. */
        double u = fmin(random_between(&random, 0, 1.2), 1),
               v = fmin(random_between(&random, 0, 1.2), 1);
        Vector3 point =
            vector3_add(vector3_scale(float3_widen(corners[0]), 1 - u),
                        vector3_add(vector3_scale(float3_widen(corners[1]), u * v),
                                    vector3_scale(float3_widen(corners[2]), u * (1 - v))));
        bool held = false;
        for (const Ball *ball = cover->balls; !held && ball < cover->balls + cover->count; ball++)
            held = vector3_distance(point, float3_widen(ball->centre)) <= ball->radius + 1e-7;
        assert_true(held);
    }
}

/* A fork of three boxes that overlap: one hull would fill its gap, and faces are buried in it. */
static void a_cover_holds_the_mesh_and_little_else(void **state) {
    (void)state;
    Shape boxes[3] = {{SHAPE_BOX, FRAME_IDENTITY, {0.06, 0.02, 0.02}, NULL},
                      {SHAPE_BOX, FRAME_IDENTITY, {0.01, 0.015, 0.05}, NULL},
                      {SHAPE_BOX, FRAME_IDENTITY, {0.01, 0.015, 0.05}, NULL}};
    boxes[1].pose.origin = (Vector3){0.04, 0, 0.05};
    boxes[2].pose.origin = (Vector3){-0.04, 0, 0.05};
    Triangle triangles[3 * BOX_TRIANGLES];
    for (size_t i = 0; i < 3; i++)
        box_triangles(&boxes[i], triangles + i * BOX_TRIANGLES);
    SphereCover cover = sphere_cover(triangles, COUNT_OF(triangles));
    assert_near(cover.excess, COVER_EXCESS, 0);
    assert_covered(&cover, triangles, COUNT_OF(triangles));
    Random random = {5};
    for (size_t i = 0; i < 30 * cover.count; i++) {
        const Ball *ball = &cover.balls[i % cover.count];
        Vector3 point = vector3_add(float3_widen(ball->centre),
                                    vector3_scale(random_pose(&random, 0).z, ball->radius));
        double gap = INFINITY;
        for (size_t k = 0; k < 3; k++)
            gap = fmin(gap, distance_to_shape(&boxes[k], point));
        assert_between(gap, 0, 1.5 * COVER_EXCESS);
    }
    budget_free(cover.balls);
}

static void loose_and_degenerate_triangles_are_covered_too(void **state) {
    (void)state;
    Random random = {6};
    Triangle triangles[12];
    for (size_t i = 0; i < COUNT_OF(triangles); i++)
        for (size_t k = 0; k < 3; k++)
            triangles[i].corners[k] =
                k > i % 4 ? triangles[i].corners[0] : float3_from(random_point(&random, 0.03));
    SphereCover cover = sphere_cover(triangles, COUNT_OF(triangles));
    assert_covered(&cover, triangles, COUNT_OF(triangles));
    budget_free(cover.balls);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_are_as_near_as_projections_find),
        cmocka_unit_test(a_mesh_of_a_box_is_as_near_as_the_box),
        cmocka_unit_test(a_closed_mesh_contains_its_material),
        cmocka_unit_test(one_loose_ball_inside_a_mesh_is_found),
        cmocka_unit_test(an_opening_gets_a_lid_and_a_crack_does_not),
        cmocka_unit_test(trees_are_as_near_as_their_nearest_balls),
        cmocka_unit_test(a_cover_holds_the_mesh_and_little_else),
        cmocka_unit_test(loose_and_degenerate_triangles_are_covered_too),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
