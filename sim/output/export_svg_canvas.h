/* Drawing a network as SVG, once or in several panels. Lengths are in pixels. */
#ifndef CS_EXPORT_SVG_CANVAS_H
#define CS_EXPORT_SVG_CANVAS_H

#include "output/inspection.h"
#include "output/layout_view.h"

/* The width of a digit, and the line height, in Helvetica at the size of a vertex name. */
constexpr double CS_CHARACTER_WIDTH = 9.0;
constexpr double CS_LINE_HEIGHT = 18.0;

typedef struct cs_canvas {
    const cs_inspection *run;
    cs_layout layout;
    cs_view view;
    cs_point2d panel; /* its size, with its margins */
    size_t columns;
    double top;  /* of the first panel */
    double zoom; /* of the panels' contents, relative to the surrounding text */
    bool has_headings;
} cs_canvas;

/* The style of a node: by its contents, or idle if it has no rank. */
typedef enum cs_node_style { CS_EMPTY, CS_HOLDING, CS_COMPLETE, CS_IDLE } cs_node_style;

double cs_estimate_text_width(const char *text);

/* Chooses the scale for node boxes with `lines` lines of `line_width` under the name, and link labels of
 * `label_width`. */
cs_canvas cs_new_canvas(const cs_inspection *run, size_t lines, double line_width, double label_width);

/* Writes the SVG header, title, caption and footer. Modifies `caption` and `notes` to split them into lines.
 */
void cs_begin_canvas(cs_canvas *canvas, size_t panels, const char *title, char *caption, char *notes);
void cs_end_canvas(const cs_canvas *canvas);

/* Panel coordinates are layout coordinates times the scale. A single panel has no heading. */
void cs_begin_panel(const cs_canvas *canvas, size_t number, const char *heading, const char *details);
void cs_end_panel(const cs_canvas *canvas);

void cs_draw_arrow(const cs_canvas *canvas, cs_arc arc, const char *class);

/* `attributes` are written as they are. */
void cs_draw_text(const cs_canvas *canvas, cs_point2d at, const char *attributes, const char *text);

/* An edge that is in no use: faint, or dashed if it has failed. */
void cs_draw_edge(const cs_canvas *canvas, const cs_drawn_edge *edge, const char *attributes);
void cs_draw_vertex(const cs_canvas *canvas, cube_node vertex, cs_node_style node_style,
                    const char *const *lines, size_t count);

/* Whether the edge has failed, or one of its ends is down. */
bool cs_is_edge_failed(const cs_inspection *run, const cs_drawn_edge *edge);

#endif
