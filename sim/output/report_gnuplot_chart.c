#include "output/report_gnuplot_chart.h"
#include "output/report_caption.h"
#include "output/report_columns.h"
#include "util/map.h"
#include "util/string_table.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const cube_column *find_column(cube_report *report, const char *option, const char *name)
{
    int index = cs_find_column(report->columns, name);
    cs_nearest nearest = {.word = name};
    for (size_t i = 0; index < 0 && i < report->columns->count; i++)
        /* NOLINTNEXTLINE(*NullDereference): columns that are counted exist */
        cs_update_nearest(&nearest, report->columns->at[i].name);
    if (index < 0)
        cube_fail(&report->scope, CUBE_REFUSED, "%s %.80s: this sweep has no such column; the nearest is %s",
                  option, name, nearest.best);
    return &report->columns->at[index];
}

/* The numeric axis with the most values or, failing that, the longest other. */
static const cube_column *select_default_x(const cube_columns *columns)
{
    const cube_column *best = nullptr;
    for (const cube_column *key = columns->at; key < columns->at + columns->keys; key++)
        if (key->values > 1 &&
            (!best ||
             (cs_is_numeric(key) == cs_is_numeric(best) ? key->values > best->values : cs_is_numeric(key))))
            best = key;
    return best;
}

void cs_chart_prepare(cube_report *report)
{
    cube_scope *scope = &report->scope;
    const cube_columns *columns = report->columns;
    cs_chart *chart = report->state = CUBE_NEW(scope, cs_chart, 1);
    chart->x = report->options.x ? find_column(report, "--x", report->options.x) : select_default_x(columns);
    chart->x = chart->x ? chart->x : find_column(report, "--x", "algorithm");
    chart->y = find_column(report, "--y", report->options.y ? report->options.y : "time");
    if (!cs_is_numeric(chart->y) && strcmp(chart->y->name, "result") != 0) /* a workload's is a number */
        cube_fail(scope, CUBE_REFUSED, "--y %s: that column holds no numbers; time or efficiency would do",
                  chart->y->name);
    chart->is_fit = cs_find_column(columns, "fitted") >= 0;
    chart->is_comparison = cs_find_column(columns, "measured") >= 0 && strcmp(chart->y->name, "time") == 0;
    if (!cs_is_numeric(chart->x))
        chart->categories = cs_create_string_table(scope);
    /* If x was worked out from the network's keys, as nodes are from the dimension, those make no curves. */
    bool x_is_size =
        strcmp(chart->x->name, "nodes") == 0 && (!chart->x->given || cs_find_column(columns, "label") >= 0);
    for (const cube_column *key = columns->at; key < columns->at + columns->keys; key++)
        if (key->values > 1 && key != chart->x &&
            !(x_is_size && cs_find_word("dimension depth shape", key->name) >= 0))
            *CUBE_APPEND(scope, chart->series_keys) = key;
}

static const char *copy_cell(cube_scope *scope, const cube_row *row, const cube_column *column)
{
    char buffer[CUBE_READABLE_SIZE];
    return cube_format(scope, "%s", cube_readable(row, column->name, buffer));
}

void cs_chart_add(cube_report *report, const cube_row *row, FILE *)
{
    cube_scope *scope = &report->scope;
    cs_chart *chart = report->state;
    bool is_time = strcmp(chart->y->name, "time") == 0;
    cs_data_point point = {
        .x = cube_row_number(row, chart->x->name),
        .y = cube_row_number(row, chart->y->name),
        .predicted = is_time ? cube_row_number(row, chart->is_fit ? "fitted" : "predicted") : NAN,
        .bound = is_time ? cube_row_number(row, "lower_bound") : NAN,
        .error = is_time ? cube_row_number(row, "time_ci95") : NAN,
        .nodes = fmax(0, cube_row_number(row, "nodes")),
        .unchecked = strcmp(cube_row_text(row, "verified"), "no") == 0,
    };
    if (chart->is_comparison) {
        point.predicted = cube_row_number(row, "measured");
        point.bound = point.error = NAN;
    }
    if (isnan(point.y) || (isnan(point.x) && !chart->categories)) {
        const char *algorithm = cube_row_text(row, "algorithm");
        if (!chart->omitted_count++ && *algorithm)
            chart->first_omitted = cube_format(scope, "%s, %s", algorithm, cube_row_text(row, "status"));
        return;
    }
    point.x_text = copy_cell(scope, row, chart->x);
    if (chart->categories)
        point.x = cs_intern_string(chart->categories, point.x_text, strlen(point.x_text));
    point.keys = CUBE_NEW(scope, const char *, chart->series_keys.count);
    for (size_t i = 0; i < chart->series_keys.count; i++)
        point.keys[i] = copy_cell(scope, row, chart->series_keys.at[i]);
    if (!chart->points.count) {
        int title = cs_find_column(row->columns, "title");
        chart->title = title >= 0 && row->columns->at[title].values == 1
                           ? cube_format(scope, "%s", row->cells[title])
                           : "";
        chart->caption = cs_format_caption(scope, row, 110);
        chart->seconds = *cube_row_text(row, "unit");
    }
    if (chart->seconds != (*cube_row_text(row, "unit") != '\0'))
        cube_fail(scope, CUBE_ERROR, "one figure cannot show times in seconds beside times without a unit");
    *CUBE_APPEND(scope, chart->points) = point;
}

static uint64_t hash_text(const char *text)
{
    return cube_digest(0, text, strlen(text)) >> 1 | 1;
}

/* Whether the label determines the value of key `key_index`, so that the legend can omit it. */
static bool label_implies(cube_scope *scope, const cs_chart *chart, size_t label, size_t key_index)
{
    cs_map values = {};
    bool implied = true;
    for (const cs_data_point *point = chart->points.at;
         implied && point < chart->points.at + chart->points.count; point++) {
        uint64_t *value = cs_map_at(scope, &values, hash_text(point->keys[label]));
        implied = *point->keys[label] && (!*value || *value == hash_text(point->keys[key_index]));
        *value = hash_text(point->keys[key_index]);
    }
    return implied;
}

static int compare_curve_and_x(const void *left, const void *right)
{
    const cs_data_point *a = left;
    const cs_data_point *b = right;
    if (a->name != b->name)
        return CUBE_COMPARE(a->name, b->name);
    return a->x != b->x ? CUBE_COMPARE(a->x, b->x) : CUBE_COMPARE(a->y, b->y);
}

static void name_curves(cube_scope *scope, cs_chart *chart)
{
    bool *is_redundant = CUBE_NEW(scope, bool, chart->series_keys.count);
    for (size_t label = 0; label < chart->series_keys.count; label++)
        for (size_t i = 0;
             strcmp(chart->series_keys.at[label]->name, "label") == 0 && i < chart->series_keys.count; i++)
            is_redundant[i] = i != label && label_implies(scope, chart, label, i);
    chart->names = cs_create_string_table(scope);
    for (size_t m = 0; m < chart->points.count; m++) {
        cs_data_point *point = &chart->points.at[m];
        cs_string name = {};
        for (size_t i = 0; i < chart->series_keys.count; i++) {
            const char *key = chart->series_keys.at[i]->name;
            bool omits_key = cs_find_word("label algorithm topology", key) >= 0;
            if (!is_redundant[i] && *point->keys[i])
                cs_add_format(scope, &name, "%s%s%s%s", name.count ? ", " : "", omits_key ? "" : key,
                              omits_key ? "" : "=", point->keys[i]);
        }
        point->name = cs_intern_string(chart->names, cs_string_text(&name), name.count);
    }
}

bool cs_are_nearly_equal(double a, double b)
{
    return fabs(a - b) <= 1e-9 * fabs(b);
}

/* Hashes a curve's y values or bounds in single precision, which exceeds a plot's resolution. */
static uint64_t hash_curve(const cs_curve *curve, bool of_bound)
{
    uint64_t digest = 0;
    for (const cs_data_point *point = curve->points; point < curve->points + curve->count; point++)
        digest =
            cube_digest(digest, (const float[]){(float)point->x, (float)(of_bound ? point->bound : point->y)},
                        2 * sizeof(float));
    return digest >> 1;
}

/* A curve that coincides with an earlier one joins it. The lower of their bounds holds for both. */
static void merge_curves(cube_scope *scope, cs_chart *chart)
{
    cs_map indices = {};
    cs_data_point *points = chart->points.at;
    for (size_t first = 0, end = 0; first < chart->points.count; first = end) {
        while (end < chart->points.count && points[end].name == points[first].name)
            end++;
        cs_curve curve = {points + first, end - first};
        uint64_t *number =
            cs_map_at(scope, &indices, chart->is_comparison ? first : hash_curve(&curve, false));
        if (!*number) {
            *CUBE_APPEND(scope, chart->curves) = curve;
            *number = chart->curves.count;
        }
        cs_curve *drawn = &chart->curves.at[*number - 1];
        *CUBE_APPEND(scope, drawn->members) = curve.points;
        for (size_t m = 0; m < curve.count; m++) {
            drawn->points[m].bound = fmin(drawn->points[m].bound, curve.points[m].bound);
            drawn->points[m].unchecked |= curve.points[m].unchecked;
        }
    }
}

static int compare_bound_group(const void *left, const void *right)
{
    const cs_curve *a = left;
    const cs_curve *b = right;
    return a->bound_group != b->bound_group ? CUBE_COMPARE(a->bound_group, b->bound_group)
                                            : CUBE_COMPARE(a->points, b->points);
}

static void group_by_bound(cube_scope *scope, cs_chart *chart)
{
    cs_map indices = {};
    for (cs_curve *curve = chart->curves.at; curve < chart->curves.at + chart->curves.count; curve++) {
        for (const cs_data_point *point = curve->points; point < curve->points + curve->count; point++) {
            curve->has_bound |= !isnan(point->bound);
            double ratio = cs_are_nearly_equal(point->y, point->bound) ? 1 : point->y / point->bound;
            curve->max_bound_ratio = fmax(curve->max_bound_ratio, ratio >= 1 ? ratio : INFINITY);
        }
        uint64_t *bound_group = cs_map_at(scope, &indices, curve->has_bound ? hash_curve(curve, true) : 0);
        curve->bound_group = *bound_group = *bound_group ? *bound_group : indices.count;
    }
    qsort(chart->curves.at, chart->curves.count, sizeof(cs_curve), compare_bound_group);
}

void cs_chart_arrange(cube_scope *scope, cs_chart *chart)
{
    name_curves(scope, chart);
    qsort(chart->points.at, chart->points.count, sizeof(cs_data_point), compare_curve_and_x);
    merge_curves(scope, chart);
    group_by_bound(scope, chart);
}
