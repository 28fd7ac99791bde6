#include "output/text_symbols.h"

#include <string.h>

static const cs_symbol symbols[] = {
    {"β", "beta, the time to start a message on a link"},
    {"μ", "mu, the time to put one packet on a link"},
    {"γ", "gamma, the time to combine one packet with another"},
    {"m", "size, the packets in a block"},
    {"k", "the number of ranks that work together"},
    {"b", "the base: how many values a digit of a node's label has"},
    {"N", "the dimension: how many digits a label has"},
    {"G", "(k-1)/(b-1)"},
    {"D", "N(b-1), the links of a node"},
    {"H", "the hops to the farthest destination"},
    {"s", "segments, the pieces that follow each other down a pipeline"},
    {"d", "a shift's distance, whose bits that are 1 number ones(d); or a tree's depth"},
    {"z", "the zero digits that end a shift's distance"},
    {"a", "a tree's arity: the children of each inner node"},
    {"S", "the vertices of the subtree that one node works on"},
    {"l", "the levels of the tree above those subtrees"},
};

const cs_symbol *cs_get_symbol(size_t index)
{
    return index < CUBE_COUNT(symbols) ? &symbols[index] : nullptr;
}

bool cs_formula_uses_symbol(const char *formula, const cs_symbol *symbol)
{
    for (const char *at = formula; *at;) {
        size_t letters = strspn(at, "abcdefghijklmnopqrstuvwxyz_");
        if (letters < 3 && strncmp(at, symbol->name, strlen(symbol->name)) == 0)
            return true;
        at += letters < 3 ? 1 : letters;
    }
    return false;
}
