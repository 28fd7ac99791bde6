/* A self-contained gnuplot script that draws a figure as SVG, in type that can be read on a slide. */
#include "output/report_gnuplot.h"
#include "output/report_gnuplot_curves.h"
#include "util/map.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr int MAX_DATA_TICKS = 12;
constexpr int MAX_TICK_LABEL_LENGTH = 4;

/* In pixels. gnuplot's own guesses at the width of text leave the plot too small or cut the legend short. */
constexpr int LEFT_MARGIN = 110;
constexpr int PLOT_WIDTH = 680;
constexpr int PLOT_HEIGHT = 450;
constexpr int TEXT_LINE = 24;
constexpr int LEGEND_LINE = 27;
constexpr int LEGEND_CHARACTER_WIDTH = 10;

/* gnuplot looks for @macros and `commands` before it parses a line, and tells strings by a rule of its own,
 * so nothing that either pass knows is left in the text. An octal escape that begins with 0 has four digits.
 */
static const char *quote_string(cube_scope *scope, const char *text)
{
    cs_string string = {};
    for (cs_add_text(scope, &string, "\""); *text; text++) {
        if (strchr("\"'`@#\\\n", *text))
            cs_add_format(scope, &string, *text < '@' ? "\\%04o" : "\\%03o", (unsigned)*text);
        else
            cs_add(scope, &string, (unsigned char)*text < ' ' ? " " : text, 1);
    }
    cs_add_text(scope, &string, "\"");
    return string.at;
}

static void write_number(FILE *out, double value)
{
    char text[CS_NUMBER_SIZE];
    fprintf(out, " %s", isnan(value) ? "NaN" : cs_real_text(value, 10, text));
}

static bool determines_node_count(const cs_plot *self, bool by_curve)
{
    cs_map seen = {};
    for (size_t m = 0; m < self->chart->points.count; m++) {
        const cs_data_point *point = &self->chart->points.at[m];
        uint64_t *nodes = cs_map_at(self->scope, &seen,
                                    by_curve ? point->name : cube_digest(0, &point->x, sizeof point->x) >> 1);
        if (*nodes && *nodes != (uint64_t)point->nodes)
            return false;
        *nodes = (uint64_t)point->nodes;
    }
    return true;
}

static void compute_axes(cs_plot *self)
{
    const cs_chart *chart = self->chart;
    self->x = self->y = cs_make_empty_axis();
    bool nodes_vary = false;
    for (size_t m = 0; m < chart->points.count; m++) {
        const cs_data_point *point = &chart->points.at[m];
        cs_extend_axis(&self->x, point->x);
        cs_extend_axis(&self->y, point->y);
        cs_extend_axis(&self->y, point->y + point->error);
        cs_extend_axis(&self->y, chart->is_comparison ? NAN : point->bound);
        cs_extend_axis(&self->y, point->predicted);
        self->prediction_count += isnan(point->predicted) ? 0 : 1;
        self->mismatch_count += !isnan(point->predicted) && !cs_are_nearly_equal(point->predicted, point->y);
        nodes_vary |= point->nodes != chart->points.at->nodes;
    }
    cs_finalize_axis(self->scope, &self->x, chart->x, chart->seconds, 16, false);
    cs_finalize_axis(self->scope, &self->y, chart->y, chart->seconds, 30, true);
    for (size_t i = 0; i < chart->series_keys.count; i++)
        nodes_vary &= strcmp(chart->series_keys.at[i]->name, "nodes") != 0;
    if (nodes_vary && strcmp(chart->x->name, "nodes") != 0)
        self->nodes = determines_node_count(self, true)    ? CS_IN_LEGEND
                      : determines_node_count(self, false) ? CS_IN_TICKS
                                                           : CS_AT_POINTS;
}

static int compare_x(const void *left, const void *right)
{
    const cs_data_point *a = left;
    const cs_data_point *b = right;
    return CUBE_COMPARE(a->x, b->x);
}

/* Puts the x ticks at the data values if those are few and short, or are categories. */
static void use_data_ticks(cs_plot *self)
{
    const cs_chart *chart = self->chart;
    size_t count = chart->points.count;
    cs_data_point *points =
        memcpy(CUBE_NEW(self->scope, cs_data_point, count), chart->points.at, count * sizeof *points);
    qsort(points, count, sizeof *points, compare_x);
    cs_plot_axis data_axis = self->x;
    data_axis.ticks.at = nullptr;
    data_axis.ticks.count = data_axis.ticks.capacity = 0;
    bool fit = true;
    for (size_t m = 0, last = 0; m < count; m++) {
        double spacing =
            cs_get_axis_fraction(&data_axis, points[m].x) - cs_get_axis_fraction(&data_axis, points[last].x);
        bool crowded = m && !chart->categories && spacing < 1.0 / (MAX_DATA_TICKS + 4);
        fit &= !crowded || spacing == 0;
        if (crowded || (m && spacing == 0))
            continue;
        const char *label = chart->categories
                                ? points[m].x_text
                                : cs_format_tick_label(self->scope, &data_axis, chart->x, points[m].x);
        fit &= strcspn(label, " ") <= MAX_TICK_LABEL_LENGTH;
        if (self->nodes == CS_IN_TICKS)
            label = cube_format(self->scope, "%s\n(%.0f)", label, points[m].nodes);
        *CUBE_APPEND(self->scope, data_axis.ticks) = (cs_tick){points[m].x, label};
        last = m;
    }
    if (fit || chart->categories || self->nodes == CS_IN_TICKS)
        self->x = data_axis;
}

/* The lines under the title: the constant keys, and notes on the markers. */
static char *format_caption(const cs_plot *self)
{
    const cs_chart *chart = self->chart;
    cs_string notes = {};
    if (chart->is_comparison)
        cs_add_text(self->scope, &notes, " Lines and crosses are simulated, and solid marks are measured.");
    else if (self->prediction_count && !self->mismatch_count && !chart->is_fit)
        cs_add_text(self->scope, &notes,
                    self->prediction_count == chart->points.count
                        ? " Every time equals its closed form."
                        : " Every time that has a closed form equals it.");
    if (self->has_intervals)
        cs_add_text(self->scope, &notes, " Bars are 95% intervals.");
    if (self->has_unchecked)
        cs_add_text(self->scope, &notes, " Hollow marks: data not checked.");
    cs_string text = {};
    cs_add_text(self->scope, &text, chart->caption);
    if (notes.count)
        cs_add_format(self->scope, &text, "%s%s", text.count ? "\n" : "", notes.at + 1);
    if (chart->omitted_count)
        cs_add_format(self->scope, &text, "\nPoints with no value to draw: %zu%s%s.", chart->omitted_count,
                      chart->first_omitted ? ", the first " : "",
                      chart->first_omitted ? chart->first_omitted : "");
    return text.at;
}

/* The unit of a column whose values have none. */
static const char *get_implicit_unit(const cube_column *column)
{
    if (column->kind == CUBE_COLUMN_TIME)
        return strcmp(column->name, "beta") == 0 || strcmp(column->name, "mu") == 0
                   ? "units of time"
                   : "in the unit of β and μ";
    return strcmp(column->name, "size") == 0 && column->kind == CUBE_COLUMN_NUMBER ? "packets" : nullptr;
}

static void write_axis(const cs_plot *self, char name, const cs_plot_axis *axis, const cube_column *column)
{
    FILE *out = self->out;
    const char *unit = axis->unit.name ? axis->unit.name : get_implicit_unit(column);
    bool is_rotated = name == 'x' && self->chart->categories;
    char *label = cube_format(
        self->scope, "%s%s%s%s%s", column->name, unit ? " (" : "", unit ? unit : "", unit ? ")" : "",
        name == 'x' && self->nodes == CS_IN_TICKS ? ", with the nodes in brackets" : "");
    for (char *c = label; (c = strchr(c, '_'));)
        *c = ' ';
    fprintf(out, "set %clabel %s\n", name, quote_string(self->scope, label));
    if (axis->logarithmic)
        fprintf(out, "set logscale %c\n", name);
    fprintf(out, "set %crange [", name);
    write_number(out, axis->from / axis->unit.size);
    fputs(" :", out);
    write_number(out, axis->to / axis->unit.size);
    fprintf(out, "]\nset %ctics %s(", name, is_rotated ? "rotate by 30 right " : "");
    for (size_t i = 0; i < axis->ticks.count; i++) {
        fputs(i ? ", " : "", out);
        for (const char *c = quote_string(self->scope, axis->ticks.at[i].label); *c; c++)
            fprintf(out, *c == '%' ? "%%%c" : "%c", *c); /* a tick's label is a format */
        write_number(out, axis->ticks.at[i].value / axis->unit.size);
    }
    fputs(")\n", out);
}

static size_t get_max_tick_width(const cs_plot_axis *axis)
{
    size_t max_width = 0;
    for (size_t i = 0; i < axis->ticks.count; i++)
        max_width = CUBE_MAX(max_width, cs_text_width(axis->ticks.at[i].label));
    return max_width;
}

static void write_frame(const cs_plot *self)
{
    const cs_chart *chart = self->chart;
    FILE *out = self->out;
    char *caption = format_caption(self);
    size_t top = *chart->title ? 3 * TEXT_LINE : TEXT_LINE + TEXT_LINE / 2;
    size_t first_line = top - TEXT_LINE / 2;
    for (const char *c = caption; c; c = strchr(c + 1, '\n'))
        top += *c ? TEXT_LINE : 0;
    size_t legend_width = 0;
    for (size_t i = 0; i < self->legend.count; i++)
        legend_width = CUBE_MAX(legend_width, cs_text_width(self->legend.at[i].text));
    size_t rotated_width = chart->categories ? get_max_tick_width(&self->x) * LEGEND_CHARACTER_WIDTH : 0;
    size_t left =
        CUBE_MAX((size_t)LEFT_MARGIN, CUBE_MAX(rotated_width, 72 + 11 * get_max_tick_width(&self->y)));
    size_t bottom = (size_t)(self->nodes == CS_IN_TICKS ? 4 : 3) * (TEXT_LINE + 2) + rotated_width / 2;
    size_t width = CUBE_MAX(left + PLOT_WIDTH + 90 + legend_width * LEGEND_CHARACTER_WIDTH,
                            40 + cs_text_width(chart->title) * 13);
    size_t height = top + CUBE_MAX((size_t)PLOT_HEIGHT + bottom, (self->legend.count + 1) * LEGEND_LINE);
    fprintf(out,
            "# Written by cubesim. Draw it with: gnuplot FILE > figure.svg\n"
            "set encoding utf8\n"
            "set terminal svg size %zu,%zu dynamic noenhanced font 'Helvetica,18' background 'white'\n"
            "across(pixels) = pixels / %zu.0\ndown(pixels) = 1 - pixels / %zu.0\n"
            "set lmargin at screen across(%zu)\nset rmargin at screen across(%zu)\n"
            "set tmargin at screen down(%zu)\nset bmargin at screen down(%zu)\n",
            width, height, width, height, left, left + PLOT_WIDTH, top, height - bottom);
    fprintf(out, "set label %s at screen across(20), screen down(%d) font ',24'\n",
            quote_string(self->scope, chart->title), TEXT_LINE + 2);
    for (const char *line; (line = cube_next_line(&caption)); first_line += TEXT_LINE)
        fprintf(out, "set label %s at screen across(20), screen down(%zu) font ',16' textcolor '%s'\n",
                quote_string(self->scope, line), first_line, CS_GREY);
    fprintf(out,
            "set key at screen across(%zu), graph 1 left top Left reverse samplen 2.2 maxcolumns 1\n"
            "set grid linetype 1 linecolor '#e4e4e4'\nset border 3\nset tics nomirror out scale 0.5\n",
            left + PLOT_WIDTH + 5);
    fprintf(out, "set xlabel offset 0,%s\nset xtics offset 0,0.4\n",
            self->nodes == CS_IN_TICKS ? "-0.3" : "0.7");
    write_axis(self, 'x', &self->x, chart->x);
    write_axis(self, 'y', &self->y, chart->y);
}

static void write_data(const cs_plot *self)
{
    fputs("# x, simulated, closed form, lower bound, 95% interval, 1 if unchecked, nodes\n$data << END\n",
          self->out);
    double unit = self->y.unit.size;
    for (size_t c = 0; c < self->chart->curves.count; c++) {
        const cs_curve *curve = &self->chart->curves.at[c];
        fputs(c ? "\n\n" : "", self->out);
        for (const cs_data_point *point = curve->points; point < curve->points + curve->count; point++) {
            const double numbers[] = {point->x / self->x.unit.size,
                                      point->y / unit,
                                      point->predicted / unit,
                                      point->bound / unit,
                                      point->error / unit,
                                      point->unchecked,
                                      point->nodes};
            for (size_t i = 0; i < CUBE_COUNT(numbers); i++)
                write_number(self->out, numbers[i]);
            putc('\n', self->out);
        }
    }
    fputs("END\n", self->out);
}

static void write_script(cube_report *report, FILE *out)
{
    cs_chart *chart = report->state;
    if (!chart->points.count)
        cube_fail(&report->scope, CUBE_ERROR, "there is nothing to draw: no point has both a %s and a %s",
                  chart->x->name, chart->y->name);
    cs_chart_arrange(&report->scope, chart);
    cs_plot self = {.scope = &report->scope, .chart = chart, .out = out};
    compute_axes(&self);
    use_data_ticks(&self);
    cs_plot_curves(&self);
    write_frame(&self);
    write_data(&self);
    fprintf(out, "plot \\\n%s", self.plots.at);
    for (size_t i = 0; i < self.legend.count; i++)
        fprintf(out, "  keyentry with %s title %s%s\n",
                self.legend.at[i].line_style ? self.legend.at[i].line_style : "lines linetype nodraw",
                quote_string(self.scope, self.legend.at[i].text), i + 1 < self.legend.count ? ", \\" : "");
}

const cs_report_format cs_gnuplot_format = {
    .prepare = cs_chart_prepare, .row = cs_chart_add, .end = write_script};
