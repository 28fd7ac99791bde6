/* Points and quadratic Bézier curves in the plane. */
#ifndef CS_LAYOUT_GEOMETRY_H
#define CS_LAYOUT_GEOMETRY_H

#include <cubesim/text.h>
#include <math.h>

/* y grows downwards. */
typedef struct cs_point2d {
    double x, y;
} cs_point2d;

static inline cs_point2d cs_interpolate(cs_point2d a, cs_point2d b, double t)
{
    return (cs_point2d){a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t};
}

static inline double cs_get_distance(cs_point2d a, cs_point2d b)
{
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

/* Expands the bounding box with corners `min` and `max` to contain `point`. */
static inline void cs_expand_bounds(cs_point2d *min, cs_point2d *max, cs_point2d point)
{
    *min = (cs_point2d){CUBE_MIN(min->x, point.x), CUBE_MIN(min->y, point.y)};
    *max = (cs_point2d){CUBE_MAX(max->x, point.x), CUBE_MAX(max->y, point.y)};
}

typedef struct cs_arc {
    cs_point2d from, control, to;
} cs_arc;

/* The point of `arc` at parameter `t`, from 0 to 1. */
static inline cs_point2d cs_evaluate_arc(const cs_arc *arc, double t)
{
    return cs_interpolate(cs_interpolate(arc->from, arc->control, t),
                          cs_interpolate(arc->control, arc->to, t), t);
}

/* The vector of length `distance` at a right angle to the right of the direction `from` -> `to`. */
static inline cs_point2d cs_get_right_normal(cs_point2d from, cs_point2d to, double distance)
{
    double share = distance / cs_get_distance(from, to);
    return (cs_point2d){(from.y - to.y) * share, (to.x - from.x) * share};
}

#endif
