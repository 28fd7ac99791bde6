/* A chart: a sweep's rows grouped into curves, which report_gnuplot.c draws. */
#ifndef CS_REPORT_GNUPLOT_CHART_H
#define CS_REPORT_GNUPLOT_CHART_H

#include "output/report_format.h"
#include "util/string_table.h"

/* Numbers that are absent are NaN. */
typedef struct cs_data_point {
    double x, y, predicted, bound, error, nodes;
    const char *x_text;
    const char **keys; /* the cells of the chart's `series_keys` */
    bool unchecked;
    uint32_t name; /* of its curve, as an index into the chart's `names` */
} cs_data_point;

/* Data points joined by a line. Identical curves are merged into one with several members. */
typedef struct cs_curve {
    cs_data_point *points;
    size_t count;
    CUBE_ARRAY(const cs_data_point *) members; /* the first point of each */
    size_t bound_group;                        /* the same for curves that share a bound, or have none */
    bool has_bound;
    double max_bound_ratio; /* of time to bound; infinite if a point has no bound or is below it */
} cs_curve;

typedef struct cs_chart {
    const cube_column *x, *y;
    CUBE_ARRAY(const cube_column *) series_keys; /* the other keys that vary */
    CUBE_ARRAY(cs_data_point) points;
    CUBE_ARRAY(cs_curve) curves;         /* sorted by `bound_group` */
    cs_string_table *categories, *names; /* the first only if x is no number */
    const char *title, *caption;
    bool seconds;
    bool is_fit;               /* the points' `predicted` is a fitted line */
    bool is_comparison;        /* or a measured time */
    size_t omitted_count;      /* rows with nothing to draw */
    const char *first_omitted; /* or nullptr */
} cs_chart;

void cs_chart_prepare(cube_report *report);
void cs_chart_add(cube_report *report, const cube_row *row, FILE *out);

/* Whether two numbers differ only by rounding. */
bool cs_are_nearly_equal(double a, double b);

/* Groups the points into curves. There must be at least one. */
void cs_chart_arrange(cube_scope *scope, cs_chart *chart);

#endif
