/* What GET tells of a robot: its joints, and enough of its frames and body to draw it. */
#include "base/budget.h"
#include "handlers/robot/pose.h"
#include "handlers/robot/robot.h"
#include "handlers/robot/shapes.h"
#include "solvers/geometry/sphere_cover.h"

enum {
    DRAWN_BALLS = 64 /* for each link */
};

static const char *joint_type(const Joint *joint) {
    if (joint->prismatic)
        return "prismatic";
    return isfinite(joint->limits.lower) ? "revolute" : "continuous";
}

static void write_joints(Buffer *out, const Robot *robot) {
    const Chain *chain = &robot->arm.chain;
    write_array(out, "joints");
    for (size_t j = 0; j < chain->joint_count; j++) {
        write_object(out, NULL);
        write_text(out, "name", robot->joint_names[j]);
        write_text(out, "type", joint_type(&chain->joints[j]));
        write_number(out, "lower", chain->joints[j].limits.lower);
        write_number(out, "upper", chain->joints[j].limits.upper);
        write_number(out, "velocity", chain->joints[j].velocity);
        write_object_end(out);
    }
    write_array_end(out);
}

static void write_frames(Buffer *out, const Chain *chain) {
    write_array(out, "frames");
    for (size_t i = 0; i < chain->axis_count; i++) {
        const Axis *axis = &chain->axes[i];
        Frame step = i ? FRAME_IDENTITY : chain->base;
        axis_advance(axis, 0, &step);
        write_object(out, NULL);
        pose_write(out, &step);
        write_bool(out, "prismatic", axis->prismatic);
        write_integer(out, "joint", (int64_t)axis->joint);
        write_number(out, "multiplier", axis->rate);
        write_object_end(out);
    }
    write_array_end(out);
    write_object(out, "tip_frame");
    pose_write(out, &chain->tip);
    write_object_end(out);
}

static void write_balls(Buffer *out, const SphereTree *tree) {
    Ball *balls = budget_malloc(tree->node_count * FLOAT_LANES * sizeof *balls);
    out->failed |= !balls;
    size_t count = balls ? balls_sketch(balls, sphere_tree_balls(tree, balls), DRAWN_BALLS) : 0;
    write_array(out, "spheres");
    for (const Ball *ball = balls; ball < balls + count; ball++) {
        double row[4] = {ball->centre.x, ball->centre.y, ball->centre.z, ball->radius};
        for (size_t i = 0; i < COUNT_OF(row); i++)
            row[i] = round(row[i] * 1e4) / 1e4 + 0;
        write_numbers(out, NULL, row, COUNT_OF(row));
    }
    write_array_end(out);
    budget_free(balls);
}

static void write_part(Buffer *out, const BodyPart *part, size_t segment) {
    write_object(out, NULL);
    write_text(out, "name", part->name);
    write_integer(out, "frame", (int64_t)segment);
    if (part->tree)
        write_balls(out, part->tree);
    else
        shape_write(out, &part->shape);
    write_object_end(out);
}

void robot_describe(const void *value, Buffer *out) {
    const Robot *robot = value;
    const Chain *chain = robot->arm.body.chain;
    if (*robot->base) {
        write_text(out, "base", robot->base);
        write_text(out, "tip", robot->tip);
        write_array(out, "tips");
        for (size_t i = 0; i < robot->tip_count; i++)
            write_text(out, NULL, robot->tips[i]);
        write_array_end(out);
    }
    write_joints(out, robot);
    write_bool(out, "closed_form", robot->arm.closed_form);
    write_numbers(out, "home", chain->home, chain->joint_count);
    write_number(out, "floor", robot->arm.body.floor);
    write_bool(out, "has_geometry", robot->has_geometry);
    write_frames(out, chain);
    write_array(out, "bodies");
    for (size_t s = 0; s <= chain->axis_count; s++)
        for (size_t i = 0; i < robot->arm.body.segments[s].part_count; i++)
            write_part(out, &robot->arm.body.segments[s].parts[i], s);
    write_array_end(out);
}
