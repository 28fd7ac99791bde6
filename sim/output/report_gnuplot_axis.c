#include "output/report_gnuplot_axis.h"
#include "util/number.h"
#include "util/text.h"

#include <math.h>

constexpr int MAX_TICKS = 8;
constexpr int KIBI_BITS = 10;
constexpr int MAX_DECIMAL_EXPONENT = 4;

void cs_extend_axis(cs_plot_axis *axis, double value)
{
    axis->min = fmin(axis->min, value);
    axis->max = fmax(axis->max, value);
}

double cs_get_axis_fraction(const cs_plot_axis *axis, double value)
{
    return axis->logarithmic ? log(value / axis->from) / log(axis->to / axis->from)
                             : (value - axis->from) / (axis->to - axis->from);
}

static bool is_in_powers_of_two(const cs_plot_axis *axis, const cube_column *column)
{
    return axis->logarithmic && column->kind == CUBE_COLUMN_BYTES;
}

static const char *format_power_of_ten(cube_scope *scope, int power)
{
    static const char *const superscripts[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    cs_string text = {};
    cs_add_text(scope, &text, "10");
    for (const char *digit = cube_format(scope, "%d", power); *digit; digit++)
        cs_add_text(scope, &text, *digit == '-' ? "⁻" : superscripts[*digit - '0']);
    return text.at;
}

const char *cs_format_tick_label(cube_scope *scope, const cs_plot_axis *axis, const cube_column *column,
                                 double value)
{
    char text[CS_NUMBER_SIZE];
    if (is_in_powers_of_two(axis, column)) {
        cs_unit unit = cs_select_size_unit(value);
        return cube_format(scope, "%s %s", cs_real_text(value / unit.size, 10, text), unit.name);
    }
    return cube_format(scope, "%s", cs_real_text(value / axis->unit.size, 10, text));
}

static void add_tick(cube_scope *scope, cs_plot_axis *axis, double value, const char *label)
{
    if (value >= axis->from && value <= axis->to)
        *CUBE_APPEND(scope, axis->ticks) = (cs_tick){value, label};
}

/* Every 1, 2 or 5 times a power of ten. */
static void add_linear_ticks(cube_scope *scope, cs_plot_axis *axis, const cube_column *column)
{
    double min_step = (axis->to - axis->from) / axis->unit.size / (double)MAX_TICKS;
    double power = pow(10, floor(log10(min_step)));
    double step = axis->unit.size * power *
                  (min_step <= power       ? 1
                   : min_step <= 2 * power ? 2
                   : min_step <= 5 * power ? 5
                                           : 10);
    for (int i = 0; i <= MAX_TICKS; i++) {
        double value = (ceil(axis->from / step) + i) * step;
        add_tick(scope, axis, value, cs_format_tick_label(scope, axis, column, value));
    }
}

static void add_binary_ticks(cube_scope *scope, cs_plot_axis *axis, const cube_column *column)
{
    double span = log2(axis->to / axis->from);
    int step = span <= (double)MAX_TICKS ? 1
               : span <= 2 * MAX_TICKS   ? 2
               : span <= 5 * MAX_TICKS   ? 5
                                         : KIBI_BITS;
    for (int power = 0; ldexp(1, power) <= axis->to; power += step)
        add_tick(scope, axis, ldexp(1, power), cs_format_tick_label(scope, axis, column, ldexp(1, power)));
}

/* Powers of ten, with 2 and 5 between them where they are few. */
static void add_decimal_ticks(cube_scope *scope, cs_plot_axis *axis, const cube_column *column)
{
    static const double mantissas[] = {1, 2, 5};
    double first = log10(axis->from / axis->unit.size);
    double last = log10(axis->to / axis->unit.size);
    size_t ticks_per_decade = last - first < 3 ? CUBE_COUNT(mantissas) : 1;
    bool as_powers =
        ticks_per_decade == 1 && (last >= MAX_DECIMAL_EXPONENT + 1 || first <= -MAX_DECIMAL_EXPONENT);
    int power_step = (int)ceil((last - first) / (double)MAX_TICKS);
    int last_power = (int)floor(last);
    for (int power = (int)floor(first); power <= last_power; power += power_step) {
        for (size_t i = 0; i < ticks_per_decade; i++) {
            double value = mantissas[i] * pow(10, power) * axis->unit.size;
            add_tick(scope, axis, value,
                     as_powers ? format_power_of_ten(scope, power)
                               : cs_format_tick_label(scope, axis, column, value));
        }
    }
}

static cs_unit select_unit(const cs_plot_axis *axis, const cube_column *column, bool seconds)
{
    double typical = axis->logarithmic ? sqrt(axis->min) * sqrt(axis->max) : axis->max;
    if (column->kind == CUBE_COLUMN_TIME && seconds)
        return cs_select_time_unit(typical);
    if (column->kind == CUBE_COLUMN_BANDWIDTH)
        return cs_select_rate_unit(typical);
    if (column->kind == CUBE_COLUMN_BYTES && !axis->logarithmic)
        return cs_select_size_unit(typical);
    return (cs_unit){1, nullptr};
}

void cs_finalize_axis(cube_scope *scope, cs_plot_axis *axis, const cube_column *column, bool seconds,
                      double ratio, bool from_zero)
{
    axis->logarithmic = axis->min > 0 && axis->max >= ratio * axis->min;
    axis->unit = select_unit(axis, column, seconds);
    if (axis->logarithmic) {
        double stretch = pow(axis->max / axis->min, 0.05);
        axis->from = axis->min / stretch;
        axis->to = axis->max * stretch;
        (is_in_powers_of_two(axis, column) ? add_binary_ticks : add_decimal_ticks)(scope, axis, column);
        return;
    }
    double min = from_zero ? fmin(0, axis->min) : axis->min;
    double margin = axis->max > min ? (axis->max - min) * 0.05 : min != 0 ? fabs(min) / 5 : axis->unit.size;
    axis->from = from_zero && min == 0 ? 0 : min - margin;
    axis->to = axis->max + margin;
    add_linear_ticks(scope, axis, column);
}
