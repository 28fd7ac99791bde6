/* The rules for the columns of a table that its reader does not know. */
#include "formats/table.h"
#include "util/fields.h"
#include "util/text.h"

typedef struct unknown_column {
    int index;
    size_t value_count; /* of its cells that are not empty */
    size_t number_count, quantity_count, unit_count;
} unknown_column;

struct cs_column_checker {
    cs_table_reader *table;
    cs_column_rules rules;
    size_t header_line;
    size_t column_count;
    unknown_column columns[CS_MAX_FIELDS];
};

/* Data frames write their index first, with no heading or with "Unnamed: 0". */
static bool is_always_ignored(const char *name, size_t column)
{
    static const char names[] =
        "id idx index no no. row date note notes remark remarks comment comments description";
    const char *last_word = strrchr(name, '_');
    return cs_find_word(names, name) >= 0 || (last_word && cs_is_same_name(last_word, "_id")) ||
           (column == 0 && (!*name || cs_is_same_name(name, "unnamed:_0")));
}

cs_column_checker *cs_create_column_checker(cs_table_reader *table, cs_column_rules rules)
{
    cs_column_checker *checker = CUBE_NEW(table->scope, cs_column_checker, 1);
    *checker = (cs_column_checker){table, rules, table->line};
    for (size_t column = 0; column < table->column_count; column++)
        if (!(rules.read_mask >> column & 1) && !is_always_ignored(table->headings[column].name, column))
            checker->columns[checker->column_count++].index = (int)column;
    return checker;
}

/* Also kb and gbps, which are units although too ambiguous to read. */
static bool resembles_unit(const char *text)
{
    return cs_is_unit(text, CUBE_PLAIN) ||
           (*text && cs_find_word("bit bits kb mb gb kbit mbit gbit mbps gbps mb/s gb/s packets", text) >= 0);
}

static void classify_cell(unknown_column *column, const char *cell)
{
    if (!cs_starts_number(cell)) {
        /* Only a column of nothing but units counts, since B alone may be the name of a group. */
        column->unit_count += column->unit_count == column->value_count && resembles_unit(cell);
    } else {
        const char *suffix = cell + strspn(cell, "0123456789.+-");
        const char *blank = strchr(suffix, ' ');
        bool is_quantity = resembles_unit(suffix + strspn(suffix, " "));
        bool is_prose = !is_quantity && blank && cs_is_letter(blank[1]); /* "2 retries" */
        column->quantity_count += is_quantity;
        column->number_count += !is_prose;
    }
    column->value_count++;
}

static bool is_transposition(const char *name, const char *known_name)
{
    size_t i = 0;
    while (name[i] && cs_fold_case(name[i]) == cs_fold_case(known_name[i]))
        i++;
    return name[i] && known_name[i] && cs_fold_case(name[i]) == cs_fold_case(known_name[i + 1]) &&
           cs_fold_case(name[i + 1]) == cs_fold_case(known_name[i]) &&
           cs_is_same_name(name + i + 2, known_name + i + 2);
}

/* Many words are one edit from a name of four letters, as site is from size, so those need numbers too. */
static bool is_misspelling(const char *name, const char *known_name, bool is_numeric)
{
    size_t length = strlen(known_name);
    cs_nearest nearest = {name};
    cs_update_nearest(&nearest, known_name);
    return length >= (is_numeric ? 4 : 5) &&
           (nearest.edits <= (length >= 8 ? 2 : 1) || is_transposition(name, known_name));
}

static bool contains_word(const char *name, const char *word)
{
    size_t length = strlen(word);
    for (const char *match = name; (match = strcasestr(match, word)); match++)
        if ((match == name || match[-1] == '_') && (!match[length] || match[length] == '_'))
            return true;
    return false;
}

/* Returns null if the heading is close to no known name. */
static const char *find_close_name(const cs_column_checker *checker, const char *name, bool is_numeric)
{
    char *names = cube_format(checker->table->scope, "%s", checker->rules.known_names);
    for (const char *known_name; (known_name = strsep(&names, " "));)
        if (is_misspelling(name, known_name, is_numeric) ||
            (checker->rules.refuses_compound_names && is_numeric && *known_name &&
             contains_word(name, known_name) && !cs_has_table_column(checker->table, known_name)))
            return known_name;
    return nullptr;
}

static void check_column(const cs_column_checker *checker, const unknown_column *column)
{
    cube_scope *scope = checker->table->scope;
    const cs_heading *heading = &checker->table->headings[column->index];
    bool is_numeric = 2 * column->number_count >= column->value_count;
    bool has_quantities = 2 * column->quantity_count >= column->value_count;
    const char *close_name = find_close_name(checker, heading->name, is_numeric);
    const char *problem = nullptr;
    if (close_name)
        problem =
            cube_format(scope, "its heading is close to '%s'; correct it, or remove the column", close_name);
    else if (column->unit_count == column->value_count)
        problem = "it holds units; write each unit in its value's cell, or in the heading, as in: size (MB)";
    else if ((checker->rules.numbers == CS_REFUSE_ALL_NUMBERS && is_numeric) ||
             (checker->rules.numbers == CS_REFUSE_QUANTITIES && has_quantities))
        problem = cube_format(scope, "it holds numbers%s; %s", has_quantities ? " with units" : "",
                              checker->rules.advice);
    if (problem)
        cube_fail(scope, CUBE_REFUSED, "%s:%zu: '%.60s': column %d is unknown, and %s", checker->table->path,
                  checker->header_line, heading->text, column->index + 1, problem);
}

bool cs_read_checked_row(cs_column_checker *checker)
{
    bool has_row = cs_read_table_row(checker->table);
    for (unknown_column *column = checker->columns; column < checker->columns + checker->column_count;
         column++) {
        const char *cell = cs_get_table_cell(checker->table, column->index);
        if (has_row && *cell)
            classify_cell(column, cell);
        if (!has_row && column->value_count)
            check_column(checker, column);
    }
    return has_row;
}
