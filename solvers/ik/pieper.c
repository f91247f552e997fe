/* The centre's height along the first axis and its distance do not
 * depend on the first joint, which gives two equations in the second and third. Removing the second
 * leaves a trigonometric polynomial in the third, of degree two in general, and of degree one when
 * the first two axes meet or are parallel. */
#include "solvers/ik/pieper.h"

#include "solvers/scalar.h"

#include <complex.h>
#include <string.h>

/* As shares of the arm's size. Files round their angles, so geometry holds only roughly. */
static const double geometry_slack = 1e-5, candidate_slack = 1e-2, singular_gap = 1e-6;

typedef struct {
    const Axis *axes;
    double size;
    Vector3 centre; /* the wrist's, in the first axis's frame */
    Vector3 hold;   /* the same in the third axis's frame, where it stays put */
    Vector3 rows[2];
    size_t main_row; /* the one that depends most on the second joint */
    double determinant;
} Pieper;

static Frame advanced(Frame frame, const Axis *axis, double angle) {
    axis_advance(axis, (angle - axis->angle) * axis->rate, &frame);
    return frame;
}

static Vector3 in_previous_frame(const Axis *axis, double angle, Vector3 point) {
    Frame frame = advanced(FRAME_IDENTITY, axis, angle);
    return frame_point(&frame, point);
}

static double azimuth(Vector3 v) {
    return atan2(v.y, v.x);
}

static double off_axis(Vector3 v) {
    return hypot(v.x, v.y);
}

/* With v the centre after the second turn, rows[i].x v.x + rows[i].y v.y = sides[i]. Returns the
 * centre in the second axis's frame. */
static Vector3 right_sides(const Pieper *pieper, double third, double sides[2]) {
    Vector3 u = in_previous_frame(&pieper->axes[2], third, pieper->hold);
    Vector3 shift = pieper->axes[1].shift, centre = pieper->centre;
    double stretch = vector3_dot(centre, centre) - vector3_dot(shift, shift) - vector3_dot(u, u);
    sides[0] = stretch / (2 * pieper->size) - pieper->rows[0].z * u.z;
    sides[1] = centre.z - shift.z - pieper->rows[1].z * u.z;
    return u;
}

/* Zero at each solution's third angle. */
static double mismatch(const Pieper *pieper, double third) {
    double sides[2];
    Vector3 u = right_sides(pieper, third, sides);
    Vector3 a = pieper->rows[0], b = pieper->rows[1];
    double x = b.y * sides[0] - a.y * sides[1], y = a.x * sides[1] - b.x * sides[0];
    if (fabs(pieper->determinant) > geometry_slack)
        return (x * x + y * y - square(pieper->determinant * off_axis(u))) / square(pieper->size);
    Vector3 main = pieper->rows[pieper->main_row];
    return (fabs(main.y) > fabs(main.x) ? x : y) / pieper->size;
}

/* Weierstrass's iteration for the roots of a monic quartic, given its lower coefficients. */
static void quartic_roots(const double complex lower[4], double complex roots[4]) {
    for (size_t i = 0; i < 4; i++)
        roots[i] = i ? roots[i - 1] * (0.4 + 0.9 * I) : 0.9 + 0.3 * I;
    double moved = 1;
    for (int pass = 0; pass < 200 && moved > 1e-14; pass++) {
        moved = 0;
        for (size_t i = 0; i < 4; i++) {
            double complex z = roots[i], apart = 1;
            for (size_t j = 1; j < 4; j++)
                apart *= z - roots[(i + j) % 4];
            double complex value = (((z + lower[3]) * z + lower[2]) * z + lower[1]) * z + lower[0];
            double complex step = apart != 0 ? value / apart : 0;
            roots[i] -= step;
            moved = fmax(moved, fabs(creal(step)) + fabs(cimag(step)));
        }
    }
}

/* Five samples give the polynomial's coefficients. Returns 0 if it is constant. */
static size_t third_angles(const Pieper *pieper, double angles[4]) {
    double complex terms[3] = {0};
    for (int i = 0; i < 5; i++) {
        double angle = 2 * M_PI * i / 5, value = mismatch(pieper, angle) / 5;
        for (int k = 0; k < 3; k++)
            terms[k] += value * cexp(-I * (k * angle));
    }
    if (cabs(terms[2]) > 1e-8 * cabs(terms[1]) + 1e-15) {
        double complex roots[4], lower[4] = {conj(terms[2]), conj(terms[1]), terms[0], terms[1]};
        for (size_t i = 0; i < 4; i++)
            lower[i] /= terms[2];
        quartic_roots(lower, roots);
        for (size_t i = 0; i < 4; i++)
            angles[i] = carg(roots[i]);
        return 4;
    }
    if (cabs(terms[1]) < 1e-13)
        return 0;
    double spread = acos(clamp(-creal(terms[0]) / (2 * cabs(terms[1])), -1, 1));
    angles[0] = -carg(terms[1]) + spread;
    angles[1] = -carg(terms[1]) - spread;
    return 2;
}

static void add_arms(const Pieper *pieper, double third, PieperArms *found) {
    double sides[2], angles[3] = {[2] = third};
    Vector3 u = right_sides(pieper, third, sides), row = pieper->rows[pieper->main_row];
    Vector3 centre = pieper->centre;
    double spread = acos(clamp(sides[pieper->main_row] / (off_axis(row) * off_axis(u)), -1, 1));
    for (int side = -1; side <= 1; side += 2) {
        angles[1] = azimuth(row) - azimuth(u) + side * spread;
        Vector3 reached = in_previous_frame(&pieper->axes[1], angles[1], u);
        if (hypot(off_axis(reached) - off_axis(centre), reached.z - centre.z) >
            candidate_slack * pieper->size)
            continue;
        angles[0] = azimuth(centre) - azimuth(reached);
        found->singular |= fmin(off_axis(centre), off_axis(u)) < singular_gap * pieper->size;
        memcpy(found->angles[found->count++], angles, sizeof angles);
    }
}

PieperArms pieper_solve(const Axis axes[3], double size, Vector3 hold, Vector3 centre) {
    Pieper pieper = {.axes = axes, .size = size, .centre = centre, .hold = hold};
    Frame second = advanced(FRAME_IDENTITY, &axes[1], 0);
    pieper.rows[0] = vector3_scale(frame_unrotate(&second, second.origin), 1 / pieper.size);
    pieper.rows[1] = frame_unrotate(&second, (Vector3){0, 0, 1});
    pieper.main_row = off_axis(pieper.rows[1]) > off_axis(pieper.rows[0]);
    pieper.determinant = vector3_cross(pieper.rows[0], pieper.rows[1]).z;

    double thirds[4];
    size_t count = third_angles(&pieper, thirds);
    PieperArms found = {.singular = !count};
    for (size_t i = 0; i < count; i++)
        add_arms(&pieper, thirds[i], &found);
    return found;
}
