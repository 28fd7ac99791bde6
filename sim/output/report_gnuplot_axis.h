/* An axis of a figure: its range, its unit and its ticks. */
#ifndef CS_REPORT_GNUPLOT_AXIS_H
#define CS_REPORT_GNUPLOT_AXIS_H

#include "output/text_units.h"

#include <cubesim/sweep.h>

typedef struct cs_tick {
    double value;
    const char *label;
} cs_tick;

typedef struct cs_plot_axis {
    double min, max; /* of the data */
    double from, to; /* the range to draw */
    bool logarithmic;
    cs_unit
        unit; /* of the ticks' labels; its name is nullptr if there is none, or if each label has its own */
    CUBE_ARRAY(cs_tick) ticks;
} cs_plot_axis;

static inline cs_plot_axis cs_make_empty_axis(void)
{
    return (cs_plot_axis){.min = __builtin_inf(), .max = -__builtin_inf()};
}

/* Extends the data range to include `value`, unless it is NaN. */
void cs_extend_axis(cs_plot_axis *axis, double value);

/* Computes the drawn range, the unit and the ticks. The axis is logarithmic if max / min is at least `ratio`;
 * otherwise `from_zero` makes it start at 0. */
void cs_finalize_axis(cube_scope *scope, cs_plot_axis *axis, const cube_column *column, bool seconds,
                      double ratio, bool from_zero);

/* The position of `value` in the drawn range, from 0 to 1. */
double cs_get_axis_fraction(const cs_plot_axis *axis, double value);

/* A tick's label for a value. */
const char *cs_format_tick_label(cube_scope *scope, const cs_plot_axis *axis, const cube_column *column,
                                 double value);

#endif
