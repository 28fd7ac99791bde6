/* The tables of an explanation. */
#ifndef CS_EXPLAIN_TABLE_H
#define CS_EXPLAIN_TABLE_H

#include "output/inspection.h"

/* A table of text, row by row with the header first. */
typedef struct cs_text_table {
    size_t columns;
    CUBE_ARRAY(const char *) cells;
} cs_text_table;

#define CS_ADD_ROW(run, table, ...)                                                                          \
    cs_add_cells(run, table, (const char *[]){__VA_ARGS__}, CUBE_COUNT(((const char *[]){__VA_ARGS__})))
void cs_add_cells(const cs_inspection *run, cs_text_table *table, const char *const *cells, size_t count);

/* Omits columns whose cells are all empty. */
void cs_write_table(const cs_inspection *run, const cs_text_table *table);

#endif
