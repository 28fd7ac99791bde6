/* Reading the rows and cells of an open table. */
#include "formats/table.h"
#include "formats/table_separator.h"
#include "util/fields.h"
#include "util/scope.h"
#include "util/text.h"

void cs_refuse_table(const cs_table_reader *table, const char *word, const char *problem)
{
    cube_fail(table->scope, CUBE_REFUSED, "%s:%zu: '%.60s': %s", table->path, table->line, word, problem);
}

static void split_row(cs_table_reader *table)
{
    cs_tokenizer *tokenizer = table->tokenizer;
    tokenizer->separator = cs_detect_row_separator(table->unread_text, table->separator, table->column_count);
    tokenizer->first_quantity = table->first_quantity;
    tokenizer->column_count = table->column_count;
    cs_record record = {table->cells.at, CUBE_COUNT(table->cells.at)};
    cs_record_status status = cs_split_record(tokenizer, &table->unread_text, &record);
    if (status == CS_RECORD_NO_MEMORY)
        cs_out_of_memory(table->scope);
    if (status == CS_RECORD_TOO_MANY_CELLS)
        cs_refuse_table(table, table->cells.at[0], "a row can have at most 32 cells");
    if (status != CS_RECORD_OK)
        cube_fail(table->scope, CUBE_REFUSED,
                  "%s:%zu: %s; a quote inside a quoted cell is written twice, as \"\"", table->path,
                  table->line,
                  status == CS_RECORD_UNCLOSED_QUOTE ? "a quoted cell has no closing quote"
                                                     : "text follows a cell's closing quote");
    table->cells.count = record.cell_count;
    table->cells.quoted = record.quoted_mask;
    table->read_line_count += record.line_count;
}

/* Whether a line that starts with #1 or the like has a row's cells, and is not a comment in prose. */
static bool has_cells_of_row(const cs_table_reader *table)
{
    return table->separator == ' ' ? table->cells.count == table->column_count
                                   : table->tokenizer->separator == table->separator &&
                                         2 * table->cells.count > table->column_count;
}

bool cs_read_table_row(cs_table_reader *table)
{
    cs_fields *cells = &table->cells;
    while (*table->unread_text) {
        table->line = table->read_line_count + 1;
        const char *start = table->unread_text;
        while (cs_is_blank(*start))
            start++;
        bool is_numbered = table->has_numbered_rows && *start == '#' && cs_is_digit(start[1]);
        if (cs_is_comment_line(start) && !is_numbered) {
            cube_next_line(&table->unread_text);
            table->read_line_count++;
            continue;
        }
        split_row(table);
        if (!cells->count || (is_numbered && !has_cells_of_row(table)))
            continue;
        const char *last_cell = cells->at[cells->count - 1];
        if (*last_cell == '{' && strcmp(last_cell, "{}") == 0)
            cells->count--; /* networkx ends a row with its attributes */
        if (table->column_count && cells->count > table->column_count)
            cs_refuse_table(table, cells->at[table->column_count],
                            "this row has more cells than the header; name every column, and write numbers "
                            "without commas");
        if (cells->count)
            return true;
    }
    return false;
}

static int find_next_column(const cs_table_reader *table, const char *names, int first_column)
{
    for (int column = first_column; column < (int)table->column_count; column++)
        if (cs_find_word(names, table->headings[column].name) >= 0)
            return column;
    return -1;
}

bool cs_has_table_column(const cs_table_reader *table, const char *names)
{
    return find_next_column(table, names, 0) >= 0;
}

int cs_find_table_column(const cs_table_reader *table, const char *names)
{
    int column = find_next_column(table, names, 0);
    int duplicate = find_next_column(table, names, column + 1);
    if (column >= 0 && duplicate >= 0)
        cs_refuse_table(table, table->headings[duplicate].text,
                        cube_format(table->scope, "this column duplicates '%.60s'; rename one of the two",
                                    table->headings[column].text));
    return column;
}

const char *cs_get_table_cell(const cs_table_reader *table, int column)
{
    return column >= 0 && (size_t)column < table->cells.count ? table->cells.at[column] : "";
}

/* Whether the point in `number` could be a thousands separator, as in 25.000. */
static bool has_ambiguous_point(const char *number)
{
    size_t integer_length = 0;
    while (cs_is_digit(number[integer_length]))
        integer_length++;
    return *number != '0' && integer_length >= 1 && integer_length <= 3 && number[integer_length] == '.' &&
           strspn(number + integer_length + 1, "0123456789") == 3 && !strpbrk(number, "eE");
}

const char *cs_get_table_quantity(const cs_table_reader *table, int column, cube_measure measure)
{
    const char *cell = cs_get_table_cell(table, column);
    if (!cs_starts_number(cell))
        return cell;
    const char *unit =
        column >= 0 && (size_t)column < table->column_count ? table->headings[column].unit : "";
    char last_character = cell[strlen(cell) - 1];
    bool is_bare = cs_is_digit(last_character) || last_character == '.';
    if (has_ambiguous_point(cell) &&
        (table->has_ambiguous_points ||
         (measure == CUBE_BYTES && is_bare && (!*unit || cs_find_word("b byte bytes", unit) >= 0))))
        cs_refuse_table(table, cell,
                        "this point could separate thousands; remove it if so, or else add a decimal");
    return is_bare && *unit ? cube_format(table->scope, "%s %s", cell, unit) : cell;
}

cube_number cs_parse_table_number(const cs_table_reader *table, int column, cube_measure measure)
{
    const char *quantity = cs_get_table_quantity(table, column, measure);
    if (!*quantity && column >= 0 && (size_t)column < table->column_count)
        cs_refuse_table(table, table->headings[column].text, "this row has nothing in this column");
    cube_number number;
    const char *problem = cube_parse_number(quantity, measure, &number);
    if (problem)
        cs_refuse_table(table, quantity, problem);
    if (quantity != cs_get_table_cell(table, column))
        cube_release(table->scope, (char *)quantity);
    return number;
}
