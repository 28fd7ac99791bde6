#include "output/export_network.h"
#include "output/export_svg_canvas.h"
#include "output/palette.h"
#include "platform/graph.h"
#include "util/text.h"

void cs_write_network(cs_inspection *run)
{
    const cube_graph *graph = run->trace.job->job.graph;
    cs_canvas canvas = cs_new_canvas(run, 0, 0, 0);
    cs_string caption = {};
    cs_add_format(run->scope, &caption, "%s: %u nodes, ", cube_row_text(&run->row, "topology"), graph->nodes);
    if (graph->switches)
        cs_add_format(run->scope, &caption, "%u switch%s, ", graph->switches,
                      graph->switches > 1 ? "es" : "");
    cs_add_format(run->scope, &caption, "%zu cables, degree %u", canvas.layout.edges.count, graph->degree);
    if (graph->diameter != CUBE_NONE)
        cs_add_format(run->scope, &caption, ", diameter %u", graph->diameter);
    bool coloured = cs_count_link_dimensions(graph) > 1;
    cs_begin_canvas(
        &canvas, 1, cube_row_text(&run->row, "title"), caption.at,
        cube_format(run->scope, "%s", coloured ? "The cables of each dimension have one colour." : ""));
    cs_begin_panel(&canvas, 0, "", "");
    for (size_t i = 0; i < canvas.layout.edges.count; i++) {
        const cs_drawn_edge *edge = &canvas.layout.edges.at[i];
        cs_draw_edge(&canvas, edge,
                     cube_format(run->scope, "fill=\"none\" stroke-width=\"2\" stroke=\"%s\"",
                                 cs_get_palette_colour(
                                     coloured ? cs_get_edge_dimension(graph, edge->from, edge->to) : 0)));
    }
    for (cube_node vertex = 0; vertex < cube_vertices(graph); vertex++)
        cs_draw_vertex(&canvas, vertex, CS_EMPTY, nullptr, 0);
    cs_end_panel(&canvas);
    cs_end_canvas(&canvas);
}
