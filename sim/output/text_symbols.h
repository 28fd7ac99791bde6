/* The symbols of the closed forms. */
#ifndef CS_TEXT_SYMBOLS_H
#define CS_TEXT_SYMBOLS_H

#include <cubesim/api.h>

typedef struct cs_symbol {
    const char *name, *meaning;
} cs_symbol;

/* nullptr past the last. */
const cs_symbol *cs_get_symbol(size_t index);

/* Whether the symbol stands in the formula, other than as a letter of a word such as log or max. */
bool cs_formula_uses_symbol(const char *formula, const cs_symbol *symbol);

#endif
