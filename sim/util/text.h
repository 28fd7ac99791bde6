/* Building text, and comparing names. */
#ifndef CS_TEXT_H
#define CS_TEXT_H

#include "util/number.h"

#include <string.h>

/* A growing string; `at` is nullptr until something is added. */
typedef CUBE_ARRAY(char) cs_string;

/* Returns a pointer to the new bytes. */
static inline char *cs_string_extend(cube_scope *scope, cs_string *string, size_t length)
{
    if (string->count + length >= string->capacity)
        string->at = cube_grow(scope, string->at, &string->capacity, string->count + length + 1, 1);
    string->count += length;
    string->at[string->count] = '\0';
    return string->at + string->count - length;
}

static inline void cs_add(cube_scope *scope, cs_string *string, const char *bytes, size_t length)
{
    memcpy(cs_string_extend(scope, string, length), bytes, length);
}

static inline void cs_add_text(cube_scope *scope, cs_string *string, const char *text)
{
    cs_add(scope, string, text, strlen(text));
}

static inline void cs_add_integer(cube_scope *scope, cs_string *string, uint64_t integer)
{
    size_t length = cs_digit_count(integer);
    cs_write_digits(integer, cs_string_extend(scope, string, length), length);
}

CUBE_PRINTF(3, 4) void cs_add_format(cube_scope *scope, cs_string *string, const char *format, ...);

static inline const char *cs_string_text(const cs_string *string)
{
    return string->count ? string->at : "";
}

/* cs_is_same_name, for the first `length` bytes of `a`. */
bool cs_has_same_prefix(const char *a, size_t length, const char *b);

/* Not isdigit and isalpha, whose answers may depend on an embedding program's locale. */
static inline bool cs_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool cs_is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/* A letter as names are compared: in lower case, and '-' for '_'. */
static inline char cs_fold_case(char c)
{
    return (char)(c == '_' ? '-' : c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Keeps the candidate that is fewest edits from a mistyped word. */
typedef struct cs_nearest {
    const char *word, *best;
    size_t edits;
} cs_nearest;
void cs_update_nearest(cs_nearest *nearest, const char *candidate);

/* Replaces each byte that is not part of a UTF-8 character with '?'. True if there was none. */
bool cs_sanitize_utf8(char *text);

/* Characters, not bytes. */
size_t cs_text_width(const char *text);

/* A copy without leading and trailing whitespace. */
char *cs_copy_trimmed(cube_scope *scope, const char *text, size_t length);

/* Whether two names are equal, ignoring letter case and taking '-' and '_' alike. */
bool cs_is_same_name(const char *a, const char *b);

/* The index of a name among those of a list with spaces between, or -1. */
int cs_find_word(const char *words, const char *word);

/* The index of a name in an array whose items each begin with one; the array's length if it is not there. */
size_t cs_find_name(const void *items, size_t count, size_t size, const char *name);
#define CS_FIND_NAME(array, name) cs_find_name(array, CUBE_COUNT(array), sizeof *(array), name)

#endif
