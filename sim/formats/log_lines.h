/* The lines of a benchmark's log, without what launchers, terminals and log collectors add to them. */
#ifndef CS_LOG_LINES_H
#define CS_LOG_LINES_H

#include "util/fields.h"

#include <cubesim/text.h>

typedef struct cs_log_lines {
    cube_scope *scope;
    const char *path;
    char *unread_text;
    size_t line;          /* the number of the current one, from 1 */
    bool is_unterminated; /* the current line is the last, and has no line ending */
    const char *prefix;   /* what preceded the benchmark's last banner line, or null */
} cs_log_lines;

/* Removes colour codes, no-break spaces and Open MPI's tags, which may occur in the middle of a row. */
void cs_clean_log(char *text);

/* The next line, without its prefix and indentation. Null after the last. */
char *cs_read_log_line(cs_log_lines *lines);

/* The first occurrence of `first` that only blanks separate from `second`, or null. */
const char *cs_find_adjacent_words(const char *text, const char *first, const char *second);

/* Splits a line at blanks, in place. Words beyond the first CS_MAX_FIELDS are dropped. */
cs_fields cs_split_log_words(char *line);
/* The index of `word`, or the number of words. */
size_t cs_find_log_word(const cs_fields *words, const char *word);
bool cs_is_integer(const char *word);

double cs_parse_log_number(const cs_log_lines *lines, const char *word, cube_measure measure);
/* Refuses the file, as "path:line: 'word': problem". */
[[noreturn]] void cs_refuse_log(const cs_log_lines *lines, const char *word, const char *problem);

#endif
