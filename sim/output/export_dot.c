/* The network for Graphviz, with the same layout as the other pictures. Used links are arrows, labelled with
 * their rounds and coloured by the first. All positions and splines are given, so Graphviz only renders. */
#include "output/export_dot.h"
#include "output/export_svg_canvas.h"
#include "output/inspection_labels.h"
#include "output/palette.h"
#include "output/report_caption.h"
#include "util/sort.h"

#include <math.h>

constexpr int MAX_LABEL_ROUNDS = 4;

constexpr double POINTS_PER_INCH = 72.0;
constexpr double HEAD_LENGTH = 10.0;

static void write_escaped(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '&') /* Graphviz reads HTML's entities even in plain labels */
            fputs("&amp;", out);
        else if (*text == '\n')
            fputs("\\n", out);
        else
            fprintf(out, "%s%c", *text == '"' || *text == '\\' ? "\\" : "",
                    (unsigned char)*text < ' ' ? ' ' : *text);
    }
}

/* Graphviz's y grows upwards. */
static void write_point(const cs_canvas *canvas, const char *before, cs_point2d at)
{
    fprintf(canvas->run->out, "%s%.1f,%.1f", before, at.x,
            canvas->layout.size.y * canvas->view.scale.y - at.y);
}

/* Writes an edge up to the end of its `pos`, which is a cubic curve, after the tip of any arrow. */
static void begin_edge(const cs_canvas *canvas, cube_node from, cube_node to, cs_arc arc, bool has_head)
{
    fprintf(canvas->run->out, "  %u -> %u [pos=\"", from, to);
    if (has_head) {
        write_point(canvas, "e,", arc.to);
        arc.to = cs_interpolate(arc.to, arc.control,
                                HEAD_LENGTH / fmax(HEAD_LENGTH, cs_get_distance(arc.to, arc.control)));
    }
    write_point(canvas, has_head ? " " : "", arc.from);
    write_point(canvas, " ", cs_interpolate(arc.from, arc.control, 2.0 / 3));
    write_point(canvas, " ", cs_interpolate(arc.to, arc.control, 2.0 / 3));
    write_point(canvas, " ", arc.to);
}

/* By link, and then by round. */
static cs_keyed_array sort_link_uses(const cs_inspection *run)
{
    cs_keyed_array uses = {};
    cs_keyed_array spare = {};
    for (size_t i = 0; i < run->trace.hops.count; i++) {
        const cs_traced_hop *hop = &run->trace.hops.at[i];
        *CUBE_APPEND(run->scope, uses) =
            (cs_keyed){run->rounds.of_op[hop->op], cs_pair(hop->hop.from, hop->hop.to)};
    }
    cs_sort(run->scope, &uses, &spare);
    for (size_t i = 0; i < uses.count; i++)
        uses.at[i] = (cs_keyed){uses.at[i].value, uses.at[i].key};
    cs_sort(run->scope, &uses, &spare);
    return uses;
}

static void write_used_links(const cs_canvas *canvas, bool *used)
{
    FILE *out = canvas->run->out;
    cs_keyed_array uses = sort_link_uses(canvas->run);
    for (size_t i = 0; i < uses.count;) {
        cs_keyed first = uses.at[i];
        cube_node from = (cube_node)(first.key >> 32);
        cube_node to = (cube_node)first.key;
        const char *colour = cs_get_palette_colour(first.value - 1);
        cs_arc label_arc = cs_get_visible_arc(&canvas->layout, &canvas->view, from, to, 14);
        used[cs_find_edge_index(&canvas->layout, from, to)] = true;
        begin_edge(canvas, from, to, cs_get_visible_arc(&canvas->layout, &canvas->view, from, to, 4), true);
        write_point(canvas, "\", lp=\"", cs_evaluate_arc(&label_arc, 0.4));
        fprintf(out, "\", color=\"%s\", fontcolor=\"%s\", label=\"%u", colour, colour, (unsigned)first.value);
        size_t round_count = 1;
        for (i++; i < uses.count && uses.at[i].key == first.key; i++) {
            if (uses.at[i].value == uses.at[i - 1].value)
                continue;
            round_count++;
            if (round_count <= MAX_LABEL_ROUNDS)
                fprintf(out, ",%u", (unsigned)uses.at[i].value);
            else if (round_count == MAX_LABEL_ROUNDS + 1)
                fputs(",...", out);
        }
        fputs("\"];\n", out);
    }
}

static void write_vertex(const cs_canvas *canvas, cube_node vertex)
{
    const cs_inspection *run = canvas->run;
    bool is_switch = vertex >= canvas->layout.graph->nodes;
    cs_point2d half = is_switch ? canvas->view.switch_box : canvas->view.node;
    fprintf(run->out, "  %u [label=\"", vertex);
    write_escaped(run->out, cs_get_node_label(run, vertex));
    write_point(canvas, "\", pos=\"", cs_scale_point(&canvas->view, canvas->layout.at[vertex]));
    fprintf(run->out, "\", width=%.2f, height=%.2f%s];\n", 2 * half.x / POINTS_PER_INCH,
            2 * half.y / POINTS_PER_INCH,
            cs_is_down(run->trace.job->network, vertex) ? ", style=\"dashed,filled\", color=\"#cc0000\""
            : is_switch ? ", style=filled, fillcolor=\"#555555\", fontcolor=white"
                        : "");
}

void cs_write_dot(cs_inspection *run)
{
    FILE *out = run->out;
    const char *title = cube_row_text(&run->row, "title");
    cs_canvas canvas = cs_new_canvas(run, 0, 0, 0);
    fputs("digraph cubesim {\n  graph [layout=nop2, outputorder=edgesfirst, pad=0.2, labelloc=t, "
          "fontname=Helvetica, label=\"",
          out);
    write_escaped(out, cube_format(run->scope, "%s%s%s\nArrows are the links in use, with their rounds.\n ",
                                   title, *title ? "\n" : "", cs_format_caption(run->scope, &run->row, 70)));
    fputs("\"];\n  node [shape=box, style=\"rounded,filled\", fillcolor=white, fixedsize=true, "
          "fontname=Helvetica];\n"
          "  edge [fontname=Helvetica, fontsize=12, penwidth=1.6];\n",
          out);
    for (cube_node vertex = 0; vertex < cube_vertices(canvas.layout.graph); vertex++)
        write_vertex(&canvas, vertex);
    bool *used = CUBE_NEW(run->scope, bool, canvas.layout.edges.count);
    write_used_links(&canvas, used);
    for (size_t i = 0; i < canvas.layout.edges.count; i++) {
        const cs_drawn_edge *edge = &canvas.layout.edges.at[i];
        if (used[i])
            continue;
        begin_edge(&canvas, edge->from, edge->to,
                   cs_get_visible_arc(&canvas.layout, &canvas.view, edge->from, edge->to, 0), false);
        fprintf(out, "\", dir=none, penwidth=1, %s];\n",
                cs_is_edge_failed(run, edge) ? "color=\"#cc0000\", style=dashed" : "color=\"#cccccc\"");
    }
    fputs("}\n", out);
}
