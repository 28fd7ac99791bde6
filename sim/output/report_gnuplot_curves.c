/* How a figure's curves and bounds are drawn, and what the legend says of them. */
#include "output/report_gnuplot_curves.h"
#include "output/palette.h"
#include "util/string_table.h"

#include <math.h>

constexpr int MAX_NODE_LABELS = 80;

static const char bound_line[] = "lines linewidth 2 dashtype (7,5)";
static const char bound_point[] = "points pointtype 1 pointsize 1.6 linewidth 2";
static const char prediction_line[] = "lines linewidth 2.5 dashtype (2,4)";
static const char interval[] = "yerrorbars pointtype 0 linewidth 1.5";

static void add_entry(cs_plot *self, const char *line_style, const char *text)
{
    *CUBE_APPEND(self->scope, self->legend) = (cs_legend_entry){line_style, text};
}

/* Plots `columns` of a curve's data, and returns the line style for the legend. */
static const char *add_plot(cs_plot *self, size_t curve, const char *columns, const char *style,
                            const char *colour)
{
    const char *line_style = cube_format(self->scope, "%s linecolor '%s'", style, colour);
    cs_add_format(self->scope, &self->plots, "  $data index %zu using 1:%s with %s notitle, \\\n", curve,
                  columns, line_style);
    return line_style;
}

static bool has_line(const cs_plot *self, const cs_curve *curve)
{
    return !self->chart->categories && curve->count > 1;
}

static bool hides_bound(const cs_curve *curve)
{
    return curve->max_bound_ratio <= 1.01;
}

static void add_curve_legend(cs_plot *self, const cs_curve *curve, const char *line_style)
{
    for (size_t i = 0; i < curve->members.count; i++) {
        const cs_data_point *point = curve->members.at[i];
        const char *name = cs_get_string(self->chart->names, point->name);
        if (self->nodes == CS_IN_LEGEND)
            name = cube_format(self->scope, "%s (%.0f nodes)", name, point->nodes);
        add_entry(self, i ? nullptr : line_style,
                  cube_format(self->scope, "%s%s", i ? "= " : "",
                              *name                 ? name
                              : self->chart->is_fit ? "measured"
                                                    : "simulated"));
    }
    if (hides_bound(curve))
        add_entry(self, nullptr,
                  cs_are_nearly_equal(curve->max_bound_ratio, 1) ? "= the lower bound"
                                                                 : "within 1% of the lower bound");
}

static void plot_curve(cs_plot *self, size_t index, const char *colour, size_t marker)
{
    static const int hollow_shapes[] = {6, 4, 8, 12, 10, 14}; /* the next number is the same shape, filled */
    const cs_chart *chart = self->chart;
    const cs_curve *curve = &chart->curves.at[index];
    int shape = hollow_shapes[marker % CUBE_COUNT(hollow_shapes)];
    if (chart->is_comparison) {
        add_plot(self, index, "2", has_line(self, curve) ? "lines linewidth 2.5" : bound_point, colour);
        const char *points = cube_format(self->scope, "points pointtype %d pointsize 0.9", shape + 1);
        add_curve_legend(self, curve,
                         cube_format(self->scope, "lines%s", add_plot(self, index, "3", points, colour)));
        return;
    }
    size_t unchecked = 0;
    bool has_interval = false;
    bool disagrees = false;
    for (const cs_data_point *point = curve->points; point < curve->points + curve->count; point++) {
        unchecked += point->unchecked;
        has_interval |= cs_get_axis_fraction(&self->y, point->y + point->error) -
                            cs_get_axis_fraction(&self->y, point->y) >
                        0.01;
        disagrees |= !isnan(point->predicted) && !cs_are_nearly_equal(point->predicted, point->y);
    }
    bool joined = has_line(self, curve) && !chart->is_fit;
    if (joined)
        add_plot(self, index, "2", "lines linewidth 2.5", colour);
    if (has_interval)
        add_plot(self, index, "2:5", interval, colour);
    if (self->nodes == CS_AT_POINTS && chart->points.count <= MAX_NODE_LABELS)
        cs_add_format(self->scope, &self->plots,
                      "  $data index %zu using 1:2:(sprintf('%%d', $7)) with labels offset 0,0.8 font ',13' "
                      "notitle, \\\n",
                      index);
    const char *hollow = cube_format(self->scope, "points pointtype %d pointsize 0.9 linewidth 2.5", shape);
    const char *filled =
        cube_format(self->scope, "points pointtype %d pointsize 0.9 linewidth 2.5", shape + 1);
    const char *line_style = nullptr;
    if (unchecked) { /* white inside, so that the line does not show through */
        add_plot(self, index, "($6 > 0 ? $2 : NaN)", filled, "#ffffff");
        line_style = add_plot(self, index, "($6 > 0 ? $2 : NaN)", hollow, colour);
    }
    if (unchecked < curve->count)
        line_style = add_plot(self, index, "($6 > 0 ? NaN : $2)", filled, colour);
    add_curve_legend(self, curve, cube_format(self->scope, "%s%s", joined ? "lines" : "", line_style));
    if (chart->is_fit)
        add_entry(self, add_plot(self, index, "3", "lines linewidth 2.5", "#d55e00"), "fitted line");
    else if (disagrees)
        add_entry(
            self,
            add_plot(self, index, "3", joined ? prediction_line : "points pointtype 2 pointsize 1.6", colour),
            "its closed form");
    self->has_intervals |= has_interval;
    self->has_unchecked |= unchecked > 0;
}

/* The curves from `first` to `end` share a bound. If other curves have another, these also share a colour
 * with theirs. */
static void plot_bound_group(cs_plot *self, size_t first, size_t end, size_t *colours_used)
{
    const cs_chart *chart = self->chart;
    bool is_only_group = end - first == chart->curves.count;
    bool one_colour = !is_only_group && chart->curves.at[first].has_bound;
    const char *colour = CS_GREY;
    size_t longest = first;
    bool is_bound_hidden = false;
    for (size_t c = first; c < end; c++) {
        colour = c == first || !one_colour ? cs_get_palette_colour((*colours_used)++) : colour;
        plot_curve(self, c, colour, one_colour && end - first > 1 ? c - first : c);
        longest = chart->curves.at[c].count > chart->curves.at[longest].count ? c : longest;
    }
    const cs_curve *curve = &chart->curves.at[longest];
    for (size_t c = first; c < end; c++)
        is_bound_hidden |= hides_bound(&chart->curves.at[c]) && chart->curves.at[c].count == curve->count;
    if (curve->has_bound && !is_bound_hidden)
        add_entry(self,
                  add_plot(self, longest, "4", has_line(self, curve) ? bound_line : bound_point,
                           is_only_group ? CS_GREY : colour),
                  is_only_group     ? "lower bound"
                  : end - first > 1 ? "their lower bound"
                                    : "its lower bound");
}

void cs_plot_curves(cs_plot *self)
{
    const cs_chart *chart = self->chart;
    size_t colours_used = 0;
    for (size_t first = 0, end = 0; first < chart->curves.count; first = end) {
        while (end < chart->curves.count &&
               chart->curves.at[end].bound_group == chart->curves.at[first].bound_group)
            end++;
        plot_bound_group(self, first, end, &colours_used);
    }
}
