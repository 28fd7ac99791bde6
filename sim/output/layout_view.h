/* A layout scaled to the coordinates of a picture. */
#ifndef CS_LAYOUT_VIEW_H
#define CS_LAYOUT_VIEW_H

#include "output/layout.h"

/* How a picture scales the layout, in its own units. */
typedef struct cs_view {
    cs_point2d scale;
    cs_point2d node, switch_box; /* half the width and height of the boxes that stand for vertices */
} cs_view;

static inline cs_point2d cs_scale_point(const cs_view *view, cs_point2d point)
{
    return (cs_point2d){point.x * view->scale.x, point.y * view->scale.y};
}

/* The segment of the edge (or of a straight line, if there is no edge) between the boxes of `from` and `to`,
 * shifted right by `offset` so that opposite directions do not overlap. */
cs_arc cs_get_visible_arc(const cs_layout *layout, const cs_view *view, cube_node from, cube_node to,
                          double offset);

#endif
