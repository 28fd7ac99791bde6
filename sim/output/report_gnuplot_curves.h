/* The plot commands and the legend of a chart. */
#ifndef CS_REPORT_GNUPLOT_CURVES_H
#define CS_REPORT_GNUPLOT_CURVES_H

#include "output/report_gnuplot_axis.h"
#include "output/report_gnuplot_chart.h"

#define CS_GREY "#555555"

/* Where node counts are shown. */
typedef enum cs_node_count_location {
    CS_NOWHERE,
    CS_IN_LEGEND,
    CS_IN_TICKS,
    CS_AT_POINTS
} cs_node_count_location;

/* A line of the legend. Without a `line_style`, it continues the previous entry. */
typedef struct cs_legend_entry {
    const char *line_style, *text;
} cs_legend_entry;

typedef struct cs_plot {
    cube_scope *scope;
    const cs_chart *chart;
    FILE *out;
    cs_plot_axis x, y;
    cs_node_count_location nodes;
    size_t prediction_count,
        mismatch_count; /* points that have a closed form, and those that differ from it */
    bool has_intervals, has_unchecked;
    cs_string plots;
    CUBE_ARRAY(cs_legend_entry) legend;
} cs_plot;

/* Fills in `plots` and `legend`. The axes must have been finalized. */
void cs_plot_curves(cs_plot *self);

#endif
