/* Reading a row's cells by name. */
#include <cubesim/sweep.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *cube_row_text(const cube_row *row, const char *column)
{
    for (size_t i = 0; i < row->columns->count; i++)
        if (*row->columns->at[i].name == *column && strcmp(row->columns->at[i].name, column) == 0)
            return row->cells[i];
    return "";
}

double cube_row_number(const cube_row *row, const char *column)
{
    const char *text = cube_row_text(row, column);
    bool negative = *text == '-';
    cube_number number;
    if (cube_parse_number(text + negative, CUBE_PLAIN, &number))
        return NAN;
    return negative ? -number.value : number.value;
}

const char **cube_row_copy(const cube_row *row)
{
    size_t count = row->columns->count;
    size_t bytes = (count + 1) * sizeof *row->cells;
    for (size_t i = 0; i < count; i++)
        bytes += strlen(row->cells[i]) + 1;
    const char **cells = malloc(bytes);
    char *text = cells ? (char *)(cells + count) : NULL;
    for (size_t i = 0; cells && i < count; i++) {
        cells[i] = text;
        text = stpcpy(text, row->cells[i]) + 1;
    }
    return cells;
}

bool cube_row_failed(const cube_row *row)
{
    const char *status = cube_row_text(row, "status");
    const char *expected = cube_row_text(row, "expect");
    const char *losers = cube_row_text(row, "left_out");
    if (strcmp(cube_row_text(row, "agrees"), "no") == 0)
        return true;
    if (*expected)
        return strcmp(status, expected) != 0;
    if (strstr(losers, "(deadlock)") || strstr(losers, "(wrong-data)") || strstr(losers, "(error)"))
        return true;
    return strcmp(status, "ok") != 0 && strcmp(status, "skipped") != 0;
}
