/* The tokenizer for all delimited text. libcsv handles separators and quotes; this adds comments, runs of
 * blanks as a separator, and units that follow a number. */
#ifndef CS_FIELDS_H
#define CS_FIELDS_H

#include <csv.h>
#include <cubesim/text.h>

typedef struct cs_tokenizer {
    struct csv_parser parser;
    bool is_verbatim;      /* plain RFC 4180: no comments, no trimming, and trailing empty cells count */
    char separator;        /* a space stands for any run of blanks */
    size_t first_quantity; /* from this cell index on, "2 us" is one cell where blanks separate */
    size_t column_count;   /* of the header, or 0; inside its columns a # is more often text than a comment */
} cs_tokenizer;

typedef struct cs_record {
    char **cells; /* the caller's array */
    size_t capacity;
    size_t cell_count;    /* without trailing empty cells; may exceed `capacity` */
    uint32_t quoted_mask; /* a bit for each of the first 32 cells */
    size_t line_count;    /* above 1 if a quoted cell has line breaks */
} cs_record;

typedef enum cs_record_status : uint8_t {
    CS_RECORD_OK,
    CS_RECORD_TOO_MANY_CELLS,
    CS_RECORD_UNCLOSED_QUOTE,
    CS_RECORD_TEXT_AFTER_QUOTE,
    CS_RECORD_NO_MEMORY
} cs_record_status;

/* A tokenizer for commas, which is freed with the scope. */
cs_tokenizer *cs_create_tokenizer(cube_scope *scope, bool is_verbatim);

/* Splits the record at `*text` in place, and moves `*text` past its line ending. */
[[nodiscard]] cs_record_status cs_split_record(cs_tokenizer *tokenizer, char **text, cs_record *record);

/* Whether `word` is a unit of `measure`; CUBE_PLAIN stands for any measure. */
bool cs_is_unit(const char *word, cube_measure measure);

/* Text that was copied from a web page has these. Each becomes a space, which shortens the text. */
void cs_replace_no_break_spaces(char *text);

static inline bool cs_is_blank(char c)
{
    return c == ' ' || c == '\t';
}

constexpr int CS_MAX_FIELDS = 32;
typedef struct cs_fields {
    size_t count;
    char *at[CS_MAX_FIELDS];
    uint32_t quoted; /* a bit for each field that was in quotes */
} cs_fields;

/* Splits a line at blanks, in place and up to any comment, and drops quotes. From field `first_quantity` on,
 * a number keeps a unit that follows it. A # before a digit belongs to its name, as in gpu#0. False if there
 * are too many fields, or malformed quotes. */
bool cs_split_fields(char *line, size_t first_quantity, cs_fields *out);

/* Whether text starts with a #, other than in a spreadsheet's #REF!, #N/A and their like. */
bool cs_starts_comment(const char *text);
bool cs_starts_number(const char *text);

#endif
