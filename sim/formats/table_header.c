/* Opening a table: finding its header, and the conventions that hold for the whole file. */
#include "formats/table.h"
#include "formats/table_separator.h"
#include "util/fields.h"
#include "util/text.h"

constexpr size_t MAX_TITLE_LINES = 16;
constexpr size_t MAX_HEADER_LENGTH = 4096;

/* Headings are often written in one letter case, in which gbps or GBPS means gigabits a second. */
static const char *normalize_unit(const char *unit)
{
    static const struct {
        const char *lower_case, *upper_case, *standard;
    } bit_rates[] = {{"kbps", "KBPS", "kb/s"},
                     {"mbps", "MBPS", "Mb/s"},
                     {"gbps", "GBPS", "Gb/s"},
                     {"tbps", "TBPS", "Tb/s"}};
    for (size_t i = 0; i < CUBE_COUNT(bit_rates); i++)
        if (strcmp(unit, bit_rates[i].lower_case) == 0 || strcmp(unit, bit_rates[i].upper_case) == 0)
            return bit_rates[i].standard;
    return unit;
}

cs_heading cs_parse_heading(cube_scope *scope, const char *text)
{
    char *line = cube_format(scope, "%s", text);
    for (char *line_break = line; (line_break = strpbrk(line_break, "\r\n"));)
        *line_break = ' ';
    size_t name_length = strcspn(line, "([");
    char *name = cs_copy_trimmed(scope, line, name_length);
    for (char *blank = name; (blank = strpbrk(blank, " \t"));)
        *blank = '_';
    const char *bracketed = line + name_length + (line[name_length] != '\0');
    const char *unit = cs_copy_trimmed(scope, bracketed, strcspn(bracketed, ")]"));
    char *underscore = strrchr(name, '_');
    if (!line[name_length] && underscore && cs_is_unit(normalize_unit(underscore + 1), CUBE_PLAIN)) {
        *underscore = '\0';
        unit = underscore + 1;
    }
    return (cs_heading){line, name, normalize_unit(unit)};
}

static void skip_line(cs_table_reader *table)
{
    char *end = table->unread_text + strcspn(table->unread_text, "\r\n");
    table->unread_text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    table->read_line_count++;
}

/* Moves to the next line that has any cells. False at the end of the text. */
static bool skip_empty_lines(cs_table_reader *table)
{
    while (*table->unread_text && strchr("\r\n", table->unread_text[strspn(table->unread_text, " \t,;")]))
        skip_line(table);
    return *table->unread_text;
}

/* Takes the next record for the headings, without writing to the text. Malformed quotes give none. */
static void read_headings(cs_table_reader *table)
{
    const char *line = table->unread_text;
    if (table->is_header_commented)
        line += strspn(line, "#%/ \t");
    size_t length = table->is_header_commented ? strcspn(line, "\r\n") : strnlen(line, MAX_HEADER_LENGTH);
    char copy[MAX_HEADER_LENGTH + 1];
    *(char *)mempcpy(copy, line, CUBE_MIN(length, MAX_HEADER_LENGTH)) = '\0';
    cs_tokenizer *tokenizer = table->tokenizer;
    tokenizer->separator = table->separator = cs_detect_header_separator(copy);
    tokenizer->first_quantity = tokenizer->column_count = CS_MAX_FIELDS;
    char *cells[CS_MAX_FIELDS];
    cs_record record = {cells, CUBE_COUNT(cells)};
    if (cs_split_record(tokenizer, &(char *){copy}, &record) > CS_RECORD_TOO_MANY_CELLS)
        record = (cs_record){.line_count = 1};
    table->line = table->read_line_count + 1;
    for (size_t i = 0; i < record.line_count; i++)
        skip_line(table);
    table->column_count = 0;
    for (size_t i = 0; i < CUBE_MIN(record.cell_count, record.capacity); i++) {
        const char *text = cells[i];
        if (table->column_count && (*text == '(' || *text == '[')) /* the unit of the previous heading */
            text = cube_format(table->scope, "%s %s", table->headings[--table->column_count].text, text);
        table->headings[table->column_count++] = cs_parse_heading(table->scope, text);
    }
}

static bool have_equal_headings(const cs_table_reader *a, const cs_table_reader *b)
{
    bool is_equal = a->column_count == b->column_count;
    for (size_t i = 0; is_equal && i < a->column_count; i++)
        is_equal = strcmp(a->headings[i].text, b->headings[i].text) == 0;
    return is_equal;
}

/* Returns the separator of the header or, without one, of the last line that was tried. */
static char find_header(cs_table_reader *table, cs_header_predicate *is_header, void *context)
{
    cs_table_reader candidate = *table;
    size_t title_count = 0;
    size_t conflicting_line =
        0; /* of a comment that differs from a later one, though both could be the header */
    while (title_count < MAX_TITLE_LINES && skip_empty_lines(&candidate)) {
        const char *start = candidate.unread_text + strspn(candidate.unread_text, " \t");
        bool is_comment = candidate.is_header_commented = cs_is_comment_line(start);
        if (is_comment && title_count) {
            skip_line(&candidate);
            continue;
        }
        read_headings(&candidate);
        title_count += !is_comment;
        if (candidate.column_count && is_header(&candidate, context)) {
            if (is_comment && table->column_count && !have_equal_headings(table, &candidate))
                conflicting_line = table->line;
            *table = candidate;
            if (!is_comment)
                return table->separator;
        } else if (!is_comment && candidate.column_count > 1 && cs_starts_number(start) &&
                   cs_starts_number(candidate.headings[1].text)) {
            break; /* the first row */
        }
    }
    if (conflicting_line)
        cube_fail(table->scope, CUBE_REFUSED,
                  "%s:%zu: this comment could be the header, and so could line %zu; remove the # "
                  "from the one that is",
                  table->path, table->line, conflicting_line);
    return table->column_count ? table->separator : candidate.separator;
}

/* Spreadsheets use semicolons in the locales where a point separates thousands. One point that cannot do so
 * resolves the ambiguity. */
static bool has_only_ambiguous_points(const char *text)
{
    for (const char *point = text; (point = strchr(point, '.')); point++) {
        size_t decimal_count = strspn(point + 1, "0123456789");
        if (decimal_count && decimal_count != 3)
            return false;
    }
    return true;
}

/* "#1,..." is a row that was commented out if other rows start with a number. Otherwise #1 is its first cell.
 */
static bool has_numbered_rows(cs_table_reader table)
{
    if (table.is_header_commented || table.column_count < (table.separator == ' ' ? 3 : 2))
        return false;
    bool is_found = false;
    for (; skip_empty_lines(&table); skip_line(&table)) {
        const char *start = table.unread_text + strspn(table.unread_text, " \t");
        const char *suffix = start + strspn(start, "0123456789.");
        char unit[8] = "";
        memcpy(unit, suffix, CUBE_MIN(strcspn(suffix, " \t,;\r\n"), sizeof unit - 1));
        if (suffix > start && (!*unit || cs_is_unit(unit, CUBE_PLAIN)))
            return false;
        is_found |= *start == '#' && cs_is_digit(start[1]);
    }
    return is_found;
}

cs_table_reader *cs_open_table(cube_scope *scope, cube_text text, cs_header_predicate *is_header,
                               void *context)
{
    cs_replace_no_break_spaces(text.bytes);
    cs_table_reader *table = CUBE_NEW(scope, cs_table_reader, 1);
    *table = (cs_table_reader){.scope = scope,
                               .path = text.path,
                               .unread_text = text.bytes,
                               .separator = ' ',
                               .tokenizer = cs_create_tokenizer(scope, false)};
    char separator = find_header(table, is_header, context);
    table->has_ambiguous_points = separator == ';' && has_only_ambiguous_points(table->unread_text);
    table->has_numbered_rows = strchr(table->unread_text, '#') && has_numbered_rows(*table);
    return table;
}
