#include "tests/motion/rig.h"

#include <stdio.h>

/* Each link runs along its z, and has a sphere at each end and in the middle. */
static const struct {
    bool rolls; /* about z; otherwise it bends about y */
    double limit, length;
} links[RIG_JOINTS] = {{true, 3, 0.3},    {false, 2, 0.25},  {true, 3, 0.25}, {false, 2.5, 0.25},
                       {true, 3.3, 0.25}, {false, 2.2, 0.1}, {true, 6.5, 0.1}};
static const double radius = 0.03;

static void upload(Daemon *daemon, const char *path, size_t joint_count) {
    Buffer urdf = {0};
    buffer_append_text(&urdf, "<robot name='rig'><link name='l0'/>");
    for (size_t i = 0; i < RIG_JOINTS; i++) {
        buffer_printf(&urdf, "<link name='l%zu'>", i + 1);
        for (int k = 0; k <= 2; k++)
            buffer_printf(&urdf,
                          "<collision><origin xyz='0 0 %g'/><geometry><sphere radius='%g'/>"
                          "</geometry></collision>",
                          (links[i].length - 0.08) * k / 2, radius);
        buffer_printf(
            &urdf,
            "</link><joint name='j%zu' type='%s'><parent link='l%zu'/><child link='l%zu'/>"
            "<origin xyz='0 0 %g'/><axis xyz='%s'/>"
            "<limit lower='%g' upper='%g' velocity='%g' effort='1'/></joint>",
            i + 1, i == 2 && joint_count == 6 ? "fixed" : "revolute", i, i + 1,
            i ? links[i - 1].length : 0, links[i].rolls ? "0 0 1" : "0 1 0", -links[i].limit,
            links[i].limit, RIG_VELOCITY);
    }
    buffer_printf(&urdf,
                  "<link name='tip'/><joint name='t' type='fixed'><parent link='l7'/>"
                  "<child link='tip'/><origin xyz='0 0 %g'/></joint></robot>",
                  links[RIG_JOINTS - 1].length);
    expect_ok(
        http_send(daemon, "PUT", path, "Content-Type: application/xml", urdf.data, urdf.size));
    buffer_free(&urdf);
}

int rig_setup(void **state) {
    int failed = daemon_setup(state);
    upload(*state, "/v1/robots/six", 6);
    upload(*state, "/v1/robots/seven", 7);
    return failed;
}

RigPosture rig_posture(const json_t *array) {
    RigPosture posture = {.count = json_array_size(array)};
    assert_in_range(posture.count, 6, RIG_JOINTS);
    for (size_t j = 0; j < posture.count; j++)
        posture.joints[j] = json_number_value(json_array_get(array, j));
    return posture;
}

RigPosture rig_sample(const json_t *reply, const char *column, size_t index) {
    return rig_posture(json_at(reply, "trajectory.%s.%zu", column, index));
}

size_t rig_sample_count(const json_t *reply) {
    return json_array_size(json_at(reply, "trajectory.t"));
}

static Frame place_links(const RigPosture *posture, Frame frames[RIG_JOINTS]) {
    Frame frame = FRAME_IDENTITY;
    for (size_t i = 0, j = 0; i < RIG_JOINTS; i++) {
        double angle = i == 2 && posture->count == 6 ? 0 : posture->joints[j++];
        assert_between(angle, -links[i].limit, links[i].limit);
        Frame turn = frame_from_rpy((Vector3){0}, links[i].rolls ? (double[]){0, 0, angle}
                                                                 : (double[]){0, angle, 0});
        frames[i] = frame = frame_compose(&frame, &turn);
        frame_shift(&frame, (Vector3){0, 0, links[i].length});
    }
    return frame;
}

Frame rig_tip(const RigPosture *posture) {
    Frame frames[RIG_JOINTS];
    return place_links(posture, frames);
}

const char *rig_scene(const RigBox *boxes, size_t count) {
    static char text[4096];
    char *end = stpcpy(text, "{\"objects\":[");
    for (const RigBox *box = boxes; box < boxes + count; box++)
        end += sprintf(
            end,
            "%s{\"name\":\"box%td\",\"box\":[%.17g,%.17g,%.17g],\"position\":[%.17g,%.17g,%.17g]}",
            box > boxes ? "," : "", box - boxes, box->size.x, box->size.y, box->size.z,
            box->centre.x, box->centre.y, box->centre.z);
    stpcpy(end, "]}");
    return text;
}

static double posture_clearance(const RigPosture *posture, const RigBox *boxes, size_t count) {
    Frame frames[RIG_JOINTS];
    place_links(posture, frames);
    double least = INFINITY;
    for (size_t i = 0; i < RIG_JOINTS; i++)
        for (int k = 0; k <= 2; k++) {
            Vector3 at = frame_point(&frames[i], (Vector3){0, 0, (links[i].length - 0.08) * k / 2});
            for (const RigBox *box = boxes; box < boxes + count; box++) {
                Vector3 past = {fmax(fabs(at.x - box->centre.x) - box->size.x / 2, 0),
                                fmax(fabs(at.y - box->centre.y) - box->size.y / 2, 0),
                                fmax(fabs(at.z - box->centre.z) - box->size.z / 2, 0)};
                least = fmin(least, vector3_length(past) - radius);
            }
        }
    return least;
}

double rig_clearance(const json_t *rows, const RigBox *boxes, size_t count) {
    double least = INFINITY;
    assert_true(json_array_size(rows) > 1);
    for (size_t i = 1; i < json_array_size(rows); i++) {
        RigPosture from = rig_posture(json_array_get(rows, i - 1)), at = from;
        RigPosture to = rig_posture(json_array_get(rows, i));
        int steps = 1;
        for (size_t j = 0; j < to.count; j++)
            steps = (int)fmax(steps, 1000 * fabs(to.joints[j] - from.joints[j]));
        for (int step = 0; step <= steps; step++) {
            for (size_t j = 0; j < to.count; j++)
                at.joints[j] = from.joints[j] + (to.joints[j] - from.joints[j]) * step / steps;
            least = fmin(least, posture_clearance(&at, boxes, count));
        }
    }
    return least;
}

void rig_assert_runs(const json_t *reply, double velocity, double acceleration) {
    if (json_at(reply, "reason"))
        fail_msg("%s", text_at(reply, "reason"));
    assert_string_equal(text_at(reply, "status"), "planned");
    size_t count = rig_sample_count(reply);
    const json_t *times = json_at(reply, "trajectory.t");
    assert_int_equal(json_array_size(json_at(reply, "trajectory.positions")), count);
    assert_near(number_at(times, "0"), 0, 0);
    assert_near(number_at(times, "%zu", count - 1), number_at(reply, "duration"), 1e-9);
    RigPosture q = rig_sample(reply, "positions", 0), v = rig_sample(reply, "velocities", 0);
    for (size_t j = 0; j < v.count; j++) {
        assert_near(v.joints[j], 0, 0);
        assert_near(rig_sample(reply, "velocities", count - 1).joints[j], 0, 0);
    }
    for (size_t i = 1; i < count; i++) {
        double dt = number_at(times, "%zu", i) - number_at(times, "%zu", i - 1);
        RigPosture next_q = rig_sample(reply, "positions", i);
        RigPosture next_v = rig_sample(reply, "velocities", i);
        assert_true(dt > 0);
        for (size_t j = 0; j < q.count; j++) {
            assert_near(next_v.joints[j], 0, velocity);
            assert_near(next_v.joints[j], v.joints[j], acceleration * dt);
            assert_near(next_q.joints[j] - q.joints[j], (v.joints[j] + next_v.joints[j]) / 2 * dt,
                        acceleration * dt * dt / 4 + 1e-6 * dt);
        }
        q = next_q;
        v = next_v;
    }
}

void rig_assert_fails(const json_t *reply, const char *status, const char *cause, int move) {
    assert_string_equal(text_at(reply, "status"), status);
    assert_string_equal(text_at(reply, "cause"), cause);
    assert_int_equal(number_at(reply, "move"), move);
    assert_null(json_at(reply, "waypoints"));
    assert_null(json_at(reply, "trajectory"));
    assert_null(json_at(reply, "settings"));
}
