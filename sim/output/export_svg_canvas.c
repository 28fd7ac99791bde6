#include "output/export_svg_canvas.h"
#include "output/inspection_labels.h"

#include <math.h>
#include <string.h>

constexpr double MARGIN = 24.0;
constexpr double HEADING = 34.0;
constexpr double TEXT_LINE = 22.0;
constexpr double HEAD_LENGTH = 11.0;
constexpr double MAX_STRETCH = 1.6;
constexpr double MAX_WIDTH = 1400.0;
constexpr double SLIDE_ASPECT = (16.0 / 9);

static const char style[] =
    "text{font-family:Helvetica,Arial,sans-serif;font-size:15px;fill:#1a1a1a}\n"
    ".title{font-size:24px}.note{font-size:16px;fill:#555}.heading{font-size:19px;font-weight:bold}\n"
    ".name{font-size:16px;font-weight:bold}.name,.held,.blocks{text-anchor:middle}\n"
    ".panel{fill:#f7f7f7}.edge{fill:none;stroke:#c9c9c9;stroke-width:1.2}.faint{stroke:#e3e3e3}\n"
    ".broken{fill:none;stroke:#c00;stroke-width:1.5;stroke-dasharray:5 5}\n"
    ".message{fill:none;stroke:#d55e00;stroke-width:2.2}.message-head{fill:#d55e00}\n"
    ".wait{fill:none;stroke:#777;stroke-width:2;stroke-dasharray:7 4}.wait-head{fill:#777}\n"
    ".cycle{fill:none;stroke:#c00;stroke-width:3}.cycle-head{fill:#c00}\n"
    ".label{fill:#fff3ea;stroke:#d55e00;stroke-width:.8}.blocks{fill:#8a3a00}\n"
    ".empty rect{fill:#fff;stroke:#666}.holding rect{fill:#d5e9f6;stroke:#0072b2}\n"
    ".complete rect{fill:#0072b2;stroke:#0072b2}.complete text,.switch text{fill:#fff}\n"
    ".idle rect{fill:#fff;stroke:#999;stroke-dasharray:3 3}.idle text{fill:#888}\n"
    ".down rect{fill:#fff;stroke:#c00;stroke-dasharray:5 5}.down text{fill:#c00}\n"
    ".switch rect{fill:#555}.switch .name{font-size:14px;font-weight:normal}\n";

static void write_xml_text(FILE *out, const char *text)
{
    for (; *text; text++) {
        bool forbidden = strncmp(text, "\xEF\xBF\xBE", 3) == 0 || strncmp(text, "\xEF\xBF\xBF", 3) == 0;
        if (strchr("&<>\"", *text))
            fprintf(out, "&#%d;", *text);
        else
            putc((unsigned char)*text < ' ' || forbidden ? ' ' : *text, out);
        text += forbidden ? 2 : 0; /* XML forbids U+FFFE and U+FFFF */
    }
}

bool cs_is_edge_failed(const cs_inspection *run, const cs_drawn_edge *edge)
{
    const cs_network *network = run->trace.job->network;
    return cs_has_failed(network, edge->from, edge->to) || cs_is_down(network, edge->from) ||
           cs_is_down(network, edge->to);
}

double cs_estimate_text_width(const char *text)
{
    double characters = 0;
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        bool wide = *c >= 0xE0 || strchr("MWmw@", *c); /* arrows, and the scripts of East Asia */
        characters += wide ? 1.6 : (*c & 0xC0) == 0x80 ? 0 : strchr(" ,.[]()il*", *c) ? 0.6 : 1;
    }
    return characters * CS_CHARACTER_WIDTH;
}

cs_canvas cs_new_canvas(const cs_inspection *run, size_t lines, double line_width, double label_width)
{
    const cube_graph *graph = run->trace.job->job.graph;
    cs_canvas canvas = {run, cs_compute_layout(run->scope, graph)};
    cs_view *view = &canvas.view;
    view->node =
        (cs_point2d){fmax(17, line_width / 2 + 8), fmax(17, (double)(lines + 1) * CS_LINE_HEIGHT / 2 + 4)};
    view->switch_box = (cs_point2d){0, 14};
    for (cube_node vertex = 0; vertex < cube_vertices(graph); vertex++) {
        double *half = vertex < graph->nodes ? &view->node.x : &view->switch_box.x;
        *half = fmax(*half, cs_estimate_text_width(cs_get_node_label(run, vertex)) / 2 + 7);
    }
    const cs_layout *layout = &canvas.layout;
    cs_point2d box = {2 * fmax(view->node.x, view->switch_box.x), 2 * view->node.y};
    view->scale.x = fmax((2 * view->node.x + 10) / layout->min_distance,
                         fmax(box.x + 6, (box.x + fmax(60, label_width + 56)) / layout->shortest_edge));
    view->scale.y = fmax((box.y + 10) / layout->min_distance,
                         fmax(view->scale.x / MAX_STRETCH, (box.y + 64) / layout->shortest_edge));
    if (label_width == 0) /* nothing needs the width, so circles stay round */
        view->scale.x = view->scale.y = fmax(view->scale.x, view->scale.y);
    cs_point2d size = cs_scale_point(view, layout->size);
    canvas.panel =
        (cs_point2d){size.x + fmax(box.x + 16, 2 * label_width) + MARGIN, size.y + box.y + 2 * MARGIN};
    return canvas;
}

static size_t count_lines(const char *text, double *width)
{
    size_t lines = 0;
    for (size_t length = 0; *text; text += length + (text[length] != '\0'), lines++) {
        length = strcspn(text, "\n");
        *width = fmax(*width, (double)length * 7.8 + 2 * MARGIN);
    }
    return lines;
}

static void draw_lines(const cs_canvas *canvas, double y, char *text)
{
    for (const char *line; (line = cube_next_line(&text)); y += TEXT_LINE)
        cs_draw_text(canvas, (cs_point2d){MARGIN, y}, "class=\"note\"", line);
}

/* Returns the column count whose grid of panels best fits the aspect ratio of a slide. */
static size_t choose_columns(cs_point2d panel, size_t panels)
{
    size_t best = 1;
    double smallest = INFINITY;
    for (size_t columns = 1; columns <= panels; columns++) {
        size_t rows = (panels + columns - 1) / columns;
        double width =
            fmax((double)columns * panel.x, ((double)rows * panel.y + 6 * TEXT_LINE) * SLIDE_ASPECT);
        width *= 1 + (double)(rows * columns - panels) / (double)panels / 2; /* penalize empty grid cells */
        best = width < smallest ? columns : best;
        smallest = fmin(smallest, width);
    }
    return best;
}

void cs_begin_canvas(cs_canvas *canvas, size_t panels, const char *title, char *caption, char *notes)
{
    FILE *out = canvas->run->out;
    canvas->has_headings = panels > 1;
    canvas->columns = choose_columns((cs_point2d){canvas->panel.x, canvas->panel.y + HEADING}, panels);
    canvas->zoom =
        fmin(canvas->has_headings ? 1 : 1.6, MAX_WIDTH / (canvas->panel.x * (double)canvas->columns));
    canvas->panel = (cs_point2d){canvas->panel.x * canvas->zoom, canvas->panel.y * canvas->zoom};
    if (canvas->has_headings)
        canvas->panel = (cs_point2d){fmax(canvas->panel.x, 290), canvas->panel.y + HEADING};
    size_t rows = (panels + canvas->columns - 1) / canvas->columns;
    double width = (double)canvas->columns * (canvas->panel.x + MARGIN / 2) + 1.5 * MARGIN;
    width = fmax(width, cs_estimate_text_width(title) * 1.4 + 2 * MARGIN);
    double first_line = *title ? 64 : 30;
    canvas->top = first_line - 4 + (double)count_lines(caption, &width) * TEXT_LINE;
    double footer_y = canvas->top + (double)rows * (canvas->panel.y + MARGIN / 2) + TEXT_LINE / 2;
    double height = footer_y + (double)count_lines(notes, &width) * TEXT_LINE;
    canvas->panel.x = (width - 1.5 * MARGIN) / (double)canvas->columns - MARGIN / 2;
    fprintf(out, "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %.0f %.0f\" role=\"img\">\n<title>",
            width, height);
    write_xml_text(out, *title ? title : caption);
    fprintf(out, "</title>\n<style>\n%s</style>\n<rect width=\"%.0f\" height=\"%.0f\" fill=\"#fff\"/>\n",
            style, width, height);
    cs_draw_text(canvas, (cs_point2d){MARGIN, 38}, "class=\"title\"", title);
    draw_lines(canvas, first_line, caption);
    draw_lines(canvas, footer_y + 4, notes);
}

void cs_end_canvas(const cs_canvas *canvas)
{
    fputs("</svg>\n", canvas->run->out);
}

void cs_begin_panel(const cs_canvas *canvas, size_t number, const char *heading, const char *details)
{
    FILE *out = canvas->run->out;
    size_t row = number / canvas->columns;
    cs_point2d corner = {MARGIN + (double)(number % canvas->columns) * (canvas->panel.x + MARGIN / 2),
                         canvas->top + (double)row * (canvas->panel.y + MARGIN / 2)};
    if (canvas->has_headings) {
        fprintf(out,
                "<rect class=\"panel\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" rx=\"6\"/>\n",
                corner.x, corner.y, canvas->panel.x, canvas->panel.y);
        cs_draw_text(canvas, (cs_point2d){corner.x + 12, corner.y + 26}, "class=\"heading\"", heading);
        cs_draw_text(canvas, (cs_point2d){corner.x + canvas->panel.x - 12, corner.y + 26},
                     "class=\"note\" text-anchor=\"end\"", details);
    }
    cs_point2d size = cs_scale_point(&canvas->view, canvas->layout.size);
    double below = canvas->has_headings ? HEADING : 0;
    fprintf(out, "<g transform=\"translate(%.1f %.1f) scale(%.3f)\">\n",
            corner.x + (canvas->panel.x - size.x * canvas->zoom) / 2,
            corner.y + (canvas->panel.y + below - size.y * canvas->zoom) / 2, canvas->zoom);
}

void cs_end_panel(const cs_canvas *canvas)
{
    fputs("</g>\n", canvas->run->out);
}

void cs_draw_text(const cs_canvas *canvas, cs_point2d at, const char *attributes, const char *text)
{
    if (!*text)
        return;
    fprintf(canvas->run->out, "<text %s x=\"%.1f\" y=\"%.1f\">", attributes, at.x, at.y);
    write_xml_text(canvas->run->out, text);
    fputs("</text>\n", canvas->run->out);
}

static void draw_arc(const cs_canvas *canvas, cs_arc arc, const char *attributes)
{
    fprintf(canvas->run->out, "<path %s d=\"M%.1f %.1fQ%.1f %.1f %.1f %.1f\"/>\n", attributes, arc.from.x,
            arc.from.y, arc.control.x, arc.control.y, arc.to.x, arc.to.y);
}

/* The head is a shape of its own, as programs for slides often drop SVG's markers. */
void cs_draw_arrow(const cs_canvas *canvas, cs_arc arc, const char *class)
{
    cs_point2d tip = arc.to;
    double length = fmax(1e-9, hypot(tip.x - arc.control.x, tip.y - arc.control.y));
    cs_point2d back = {(arc.control.x - tip.x) / length * HEAD_LENGTH,
                       (arc.control.y - tip.y) / length * HEAD_LENGTH};
    arc.to = (cs_point2d){tip.x + back.x * 0.8, tip.y + back.y * 0.8};
    char attributes[32];
    snprintf(attributes, sizeof attributes, "class=\"%s\"", class);
    draw_arc(canvas, arc, attributes);
    fprintf(canvas->run->out, "<path class=\"%s-head\" d=\"M%.1f %.1fl%.1f %.1f %.1f %.1fz\"/>\n", class,
            tip.x, tip.y, back.x + back.y * 0.4, back.y - back.x * 0.4, -back.y * 0.8, back.x * 0.8);
}

void cs_draw_edge(const cs_canvas *canvas, const cs_drawn_edge *edge, const char *attributes)
{
    cs_view points = {canvas->view.scale}; /* the vertices cover the ends */
    draw_arc(canvas, cs_get_visible_arc(&canvas->layout, &points, edge->from, edge->to, 0),
             cs_is_edge_failed(canvas->run, edge) ? "class=\"broken\"" : attributes);
}

void cs_draw_vertex(const cs_canvas *canvas, cube_node vertex, cs_node_style node_style,
                    const char *const *lines, size_t count)
{
    static const char *const style_classes[] = {"empty", "holding", "complete", "idle"};
    const cs_inspection *run = canvas->run;
    bool is_switch = vertex >= canvas->layout.graph->nodes;
    cs_point2d half = is_switch ? canvas->view.switch_box : canvas->view.node;
    cs_point2d at = cs_scale_point(&canvas->view, canvas->layout.at[vertex]);
    fprintf(run->out,
            "<g class=\"%s\"><rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" rx=\"%d\"/>\n",
            cs_is_down(run->trace.job->network, vertex) ? "down"
            : is_switch                                 ? "switch"
                                                        : style_classes[node_style],
            at.x - half.x, at.y - half.y, 2 * half.x, 2 * half.y,
            is_switch     ? 0
            : half.y > 17 ? 9
                          : 17);
    at.y += 5.5 - (double)count * CS_LINE_HEIGHT / 2;
    cs_draw_text(canvas, at, "class=\"name\"", cs_get_node_label(run, vertex));
    for (size_t i = 0; i < count; i++)
        cs_draw_text(canvas, (cs_point2d){at.x, at.y + (double)(i + 1) * CS_LINE_HEIGHT}, "class=\"held\"",
                     lines[i]);
    fputs("</g>\n", run->out);
}
