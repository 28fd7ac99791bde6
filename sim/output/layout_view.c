#include "output/layout_view.h"

/* Finds by bisection the parameter at which `arc` leaves the box with half extents `box` around `centre`. */
static double find_box_exit(const cs_arc *arc, cs_point2d centre, cs_point2d box)
{
    double inside = 0;
    double outside = 0.5;
    for (int i = 0; i < 12; i++) {
        double t = (inside + outside) / 2;
        cs_point2d point = cs_evaluate_arc(arc, t);
        *(fabs(point.x - centre.x) < box.x && fabs(point.y - centre.y) < box.y ? &inside : &outside) = t;
    }
    return outside;
}

static cs_point2d translate_point(cs_point2d point, cs_point2d shift)
{
    return (cs_point2d){point.x + shift.x, point.y + shift.y};
}

cs_arc cs_get_visible_arc(const cs_layout *layout, const cs_view *view, cube_node from, cube_node to,
                          double offset)
{
    cs_point2d start = cs_scale_point(view, layout->at[from]);
    cs_point2d end = cs_scale_point(view, layout->at[to]);
    size_t edge = cs_find_edge_index(layout, from, to);
    cs_point2d control = edge == SIZE_MAX ? cs_interpolate(start, end, 0.5)
                                          : cs_scale_point(view, layout->edges.at[edge].control);
    cs_point2d shift = cs_get_right_normal(start, end, offset);
    cs_arc full_arc = {translate_point(start, shift), translate_point(control, shift),
                       translate_point(end, shift)};
    cube_node nodes = layout->graph->nodes;
    double first = find_box_exit(&full_arc, start, from < nodes ? view->node : view->switch_box);
    double last = 1 - find_box_exit(&(cs_arc){full_arc.to, full_arc.control, full_arc.from}, end,
                                    to < nodes ? view->node : view->switch_box);
    return (cs_arc){cs_evaluate_arc(&full_arc, first),
                    cs_interpolate(cs_interpolate(full_arc.from, full_arc.control, first),
                                   cs_interpolate(full_arc.control, full_arc.to, first), last),
                    cs_evaluate_arc(&full_arc, last)};
}
