#include "solvers/navigation/footprint.h"

static const double least_area = 1e-4; /* m^2 */
/* Metres: what may lie between two outlines a stride apart, and the stride of any shape. */
static const double most_missed = 0.01, shortest_stride = 0.04;

void footprint_of_disc(Footprint *footprint, double radius) {
    footprint->count = 0;
    footprint->low = (Vector2){-radius, -radius};
    footprint->high = (Vector2){radius, radius};
    footprint->radius = footprint->half_width = radius;
    footprint->stride = fmin(radius / 2, sqrt(8 * radius * most_missed));
}

static bool straddles(Vector2 a, Vector2 b, Vector2 c, Vector2 d) {
    Vector2 edge = vector2_subtract(b, a);
    return vector2_cross(edge, vector2_subtract(c, a)) *
               vector2_cross(edge, vector2_subtract(d, a)) <
           -1e-18;
}

bool footprint_of_polygon(Footprint *footprint, const Vector2 *corners, size_t count) {
    *footprint = (Footprint){.count = count, .low = corners[0], .high = corners[0]};
    double area = 0;
    for (size_t i = 0; i < count; i++) {
        Vector2 a = corners[i], b = corners[(i + 1) % count];
        footprint->corners[i] = a;
        footprint->low = (Vector2){fmin(footprint->low.x, a.x), fmin(footprint->low.y, a.y)};
        footprint->high = (Vector2){fmax(footprint->high.x, a.x), fmax(footprint->high.y, a.y)};
        footprint->radius = fmax(footprint->radius, vector2_length(a));
        footprint->half_width = fmax(footprint->half_width, fabs(a.y));
        area += vector2_cross(a, b) / 2;
        for (size_t j = 0; j < i; j++)
            if (straddles(a, b, corners[j], corners[j + 1]) &&
                straddles(corners[j], corners[j + 1], a, b))
                return false;
    }
    /* A box covers all that it sweeps. A tip or an arm at the side does not. */
    Vector2 size = vector2_subtract(footprint->high, footprint->low);
    bool is_box = fabs(area) > 0.99 * size.x * size.y;
    footprint->stride =
        fmin(fmin(footprint->half_width, size.x) / 2, is_box ? INFINITY : shortest_stride);
    return fabs(area) >= least_area;
}

OutlineGap footprint_gap(const Footprint *footprint, Vector2 point) {
    static const Vector2 ahead = {1, 0};
    if (!footprint->count)
        return (OutlineGap){vector2_length(point) - footprint->radius, vector2_unit(point, ahead)};
    Vector2 from = footprint->corners[footprint->count - 1], nearest = {0, 0};
    double least = INFINITY;
    bool inside = false;
    for (size_t i = 0; i < footprint->count; from = footprint->corners[i++]) {
        Vector2 to = footprint->corners[i];
        Vector2 edge = vector2_subtract(to, from), offset = vector2_subtract(point, from);
        double along = clamp(vector2_dot(offset, edge) / vector2_squared(edge), 0, 1);
        Vector2 away = vector2_step(offset, -along, edge);
        if (vector2_squared(away) < least) {
            least = vector2_squared(away);
            nearest = away;
        }
        /* The even-odd rule, on a ray towards +x. */
        inside ^= ((from.y > point.y) != (to.y > point.y)) &
                  ((vector2_cross(edge, offset) > 0) == (edge.y > 0));
    }
    double gap = inside ? -sqrt(least) : sqrt(least);
    return (OutlineGap){gap, least > 1e-18 ? vector2_scale(nearest, 1 / gap)
                                           : vector2_unit(point, ahead)};
}
