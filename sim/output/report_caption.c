/* The caption of a report: the keys whose values all rows share. */
#include "output/report_caption.h"
#include "output/report_columns.h"
#include "output/text_markup.h"
#include "output/text_units.h"
#include "util/number.h"
#include "util/text.h"

#include <cubesim/report.h>
#include <string.h>

/* The cell of `links` or `late`, with units on the costs inside it. */
static const char *format_with_units(cube_scope *scope, const cube_row *row, const char *cell)
{
    cs_string text = {};
    while (*cell) {
        const char *word = cs_copy_trimmed(scope, cell, strcspn(cell, " ;="));
        size_t length = strlen(word) + strspn(cell + strlen(word), " ;=");
        cs_add(scope, &text, cell, length);
        cell += length;
        int cost = cell[-1] == '=' ? cs_find_word("bandwidth beta mu flight by", word) : -1;
        cube_number number;
        if (cost < 0 || !*cube_row_text(row, "unit") ||
            cube_parse_number(cs_copy_trimmed(scope, cell, strcspn(cell, " ;")), CUBE_PLAIN, &number) ||
            number.value == 0)
            continue;
        cs_unit unit = cost == 0 ? cs_select_rate_unit(number.value) : cs_select_time_unit(number.value);
        cs_add_format(scope, &text, "%s %s",
                      cs_real_text(number.value / unit.size, 12, (char[CS_NUMBER_SIZE]){}), unit.name);
        cell += strcspn(cell, " ;");
    }
    return cs_string_text(&text);
}

const char *cs_format_caption(cube_scope *scope, const cube_row *row, size_t width)
{
    constexpr int MAX_VALUE_LENGTH = 60;
    const cube_columns *columns = row->columns;
    bool one_point = true;
    for (size_t i = 0; i < columns->keys; i++)
        one_point &= columns->at[i].values <= 1;
    bool has_bandwidth = cs_find_column(columns, "bandwidth") >= 0 ||
                         cs_find_column(columns, "node_bandwidth") >= 0 ||
                         cs_find_column(columns, "total_bandwidth") >= 0;
    cs_string text = {};
    size_t line = 0;
    for (size_t i = 0; i < columns->keys; i++) {
        const cube_column *column = &columns->at[i];
        /* Of the keys that were not given, only these are guaranteed to be constant across rows. */
        bool is_constant = cs_find_word(has_bandwidth ? "size beta" : "size beta mu", column->name) >= 0 &&
                           !(strcmp(column->name, "size") == 0 && cs_find_column(columns, "total_size") >= 0);
        bool is_default_zero =
            !column->given && column->kind == CUBE_COLUMN_TIME && strcmp(row->cells[i], "0") == 0;
        bool derived_mu = has_bandwidth && !column->given && strcmp(column->name, "mu") == 0;
        if (column->values > 1 || !*row->cells[i] || !(column->given || is_constant || one_point) ||
            derived_mu || is_default_zero ||
            cs_find_word("title phases library protocols", column->name) >= 0)
            continue;
        char buffer[CUBE_READABLE_SIZE];
        const char *value = cube_readable(row, column->name, buffer);
        if (cs_find_word("links late", column->name) >= 0)
            value = format_with_units(scope, row, value);
        char *item = cube_format(scope, "%s=%.*s%s", column->name, MAX_VALUE_LENGTH, value,
                                 strlen(value) > MAX_VALUE_LENGTH ? "..." : "");
        cs_sanitize_utf8(item);
        for (char *c = item; (c = strpbrk(c, "\r\n")); c++)
            *c = ' ';
        bool wraps = line && line + cs_text_width(item) + 2 > width;
        cs_add_format(scope, &text, "%s%s", wraps ? ",\n" : line ? ", " : "", item);
        line = (wraps ? 0 : line + 2) + cs_text_width(item);
    }
    return cs_string_text(&text);
}

void cube_write_heading(cube_scope *scope, FILE *out, const cube_row *row, cube_markup markup)
{
    int title = cs_find_column(row->columns, "title");
    if (title >= 0 && row->columns->at[title].values == 1)
        cs_write_text_as(out, CS_ROLE_TITLE, row->cells[title], markup);
    char *rest = cube_format(scope, "%s", cs_format_caption(scope, row, 80));
    for (const char *line; (line = cube_next_line(&rest)); putc('\n', out))
        cube_write_text(out, line, markup);
    putc('\n', out);
}
