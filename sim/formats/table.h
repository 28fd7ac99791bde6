/* Reading a table that a person, a spreadsheet or a script wrote.
 *
 * The header is the first line that the caller's predicate accepts; lines above it are titles. Failing that,
 * it may be a comment above the first row. Cells are separated as the header's are: by semicolons, commas,
 * tabs or blanks. Quoting follows RFC 4180. Comments (#, % or //) and empty rows are skipped. Every refusal
 * names the file and line. */
#ifndef CS_TABLE_READER_H
#define CS_TABLE_READER_H

#include "util/fields.h"

/* "time (us)", "time [us]" and "time_us" have the name "time" and the unit "us". The unit may be "". Blanks
 * in a name become underscores. */
typedef struct cs_heading {
    const char *text, *name, *unit;
} cs_heading;
cs_heading cs_parse_heading(cube_scope *scope, const char *text);

typedef struct cs_table_reader {
    cube_scope *scope;
    const char *path;
    size_t line;         /* on which the current row starts, from 1 */
    size_t column_count; /* 0 if there is no header */
    cs_heading headings[CS_MAX_FIELDS];
    cs_fields cells;        /* of the current row, without trailing empty ones */
    char *unread_text;      /* after the current row */
    size_t read_line_count; /* before `unread_text` */
    char separator;         /* the header's; a space stands for any blanks */
    bool is_header_commented;
    bool has_ambiguous_points; /* 25.000 could be twenty-five thousand */
    bool has_numbered_rows;    /* a first cell such as #1 is a value, and starts no comment */
    size_t first_quantity;     /* from this cell index on, "2 us" is one cell where blanks separate */
    struct cs_tokenizer *tokenizer;
} cs_table_reader;

/* Whether the table's headings, taken from one of the first lines, are its header. */
typedef bool cs_header_predicate(const cs_table_reader *table, void *context);

/* Finds the header, if there is one. The table belongs to the scope, and overwrites the text as it reads. */
cs_table_reader *cs_open_table(cube_scope *scope, cube_text text, cs_header_predicate *is_header,
                               void *context);

/* Moves to the next row. False after the last. Refuses more cells than headings, and malformed quotes. */
bool cs_read_table_row(cs_table_reader *table);

/* The index of the column that has one of the blank-separated `names`, or -1. Refuses two such columns. */
int cs_find_table_column(const cs_table_reader *table, const char *names);
/* Whether any column has one of them: for a cs_header_predicate. */
bool cs_has_table_column(const cs_table_reader *table, const char *names);

/* A cell of the current row; "" if the row or the table lacks it. */
const char *cs_get_table_cell(const cs_table_reader *table, int column);
/* The same, followed by its heading's unit if it is a number without one. */
const char *cs_get_table_quantity(const cs_table_reader *table, int column, cube_measure measure);
/* That quantity's value. Refuses an empty cell, and any other that is not a number of this measure. */
cube_number cs_parse_table_number(const cs_table_reader *table, int column, cube_measure measure);

/* Refuses the file, as "path:line: 'word': problem". */
[[noreturn]] void cs_refuse_table(const cs_table_reader *table, const char *word, const char *problem);

/* Which columns of numbers a reader refuses, among those that it does not read. */
typedef enum cs_number_rule {
    CS_REFUSE_NO_NUMBERS,
    CS_REFUSE_QUANTITIES, /* numbers with a unit, such as 2us */
    CS_REFUSE_ALL_NUMBERS
} cs_number_rule;

typedef struct cs_column_rules {
    uint32_t read_mask;      /* a bit for each column that the reader reads */
    const char *known_names; /* blank-separated: every heading that it would read */
    cs_number_rule numbers;
    bool refuses_compound_names; /* of numbers, such as num_nodes where the table lacks nodes */
    const char *advice;          /* ends the refusal of a column of numbers */
} cs_column_rules;

/* Checks that the columns which a reader ignores are safe to ignore. Remarks, ids and an unnamed index are.
 * A heading that is close to a known one is not, and neither is a column of units. */
typedef struct cs_column_checker cs_column_checker;
cs_column_checker *cs_create_column_checker(cs_table_reader *table, cs_column_rules rules);

/* cs_read_table_row, which refuses such a column by name after the last row. */
bool cs_read_checked_row(cs_column_checker *checker);

#endif
