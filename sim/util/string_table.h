/* Interning strings. */
#ifndef CS_STRING_TABLE_H
#define CS_STRING_TABLE_H

#include <cubesim/scope.h>

/* Numbers the distinct strings 0, 1, 2 ... in the order in which they are added. */
typedef struct cs_string_table cs_string_table;
cs_string_table *cs_create_string_table(cube_scope *scope);
void cs_clear_string_table(cs_string_table *table);
/* The string is copied, and need not end in a NUL. */
uint32_t cs_intern_string(cs_string_table *table, const char *string, size_t length);
/* The same without adding it: CUBE_NONE for a string that has not been added. */
uint32_t cs_find_string(const cs_string_table *table, const char *string, size_t length);
uint32_t cs_count_strings(const cs_string_table *table);
/* A copy of a string, in the scope's memory. */
const char *cs_get_string(const cs_string_table *table, uint32_t number);

#endif
