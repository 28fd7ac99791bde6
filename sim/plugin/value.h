/* A key's value, read from the text that a user typed. */
#ifndef CS_VALUE_H
#define CS_VALUE_H

#include "platform/link_costs.h"

#include <cubesim/key.h>

typedef struct cs_phase cs_phase;

/* Where two values overlap, the one of higher precedence holds. Configs lie between these two, in the order
 * in which they were given. */
constexpr uint32_t CS_DEFAULT_PRECEDENCE = 0;
constexpr uint32_t CS_ARGUMENT_PRECEDENCE = UINT32_MAX;

/* Which members a value has depends on its key's type:
 *   links    `rules`
 *   late     the ranks in `list`, and their delays in `times`
 *   layout   the sides' names in `words`, and their lengths in `list`
 *   along    the sides' names in `words`
 *   phases   `phases`
 *   protocols `protocols`
 *   algorithm for a library's choice, the candidates' indices in the registry in `list` */
typedef struct cs_value {
    const char *text;     /* as its column shows it */
    const char *location; /* where the user gave it; NULL for a default */
    const char *path;     /* a file or directory, as it is to be opened */
    uint32_t precedence;
    int64_t integer;
    cube_number number;
    const int64_t *list;
    const cs_link_rule *rules;
    const uint32_t *rule_precedences; /* one for each rule, as `links` merges those of several configs */
    const char *const *words;
    const cs_phase *phases;
    const cs_protocol *protocols;
    size_t count; /* of the list, rules, words or phases */
    /* Every time that stands inside a list of objects, for those who need the unit or the clock's tick. */
    const cube_number *times;
    size_t time_count;
    /* Each node or rank as the user typed it, two for each rule; NULL if they came from a range. */
    const char *const *spellings;
    bool wildcard; /* written as, or found by, a `*` */
    bool bare;     /* an algorithm that was found by a bare collective */
} cs_value;

typedef CUBE_ARRAY(cs_value) cs_values;

/* An item of the key `phases`: an algorithm, or `work` alone. */
struct cs_phase {
    const char *name; /* its position in the list, from 1, unless it was given one */
    const char *location;
    const struct cs_entry *algorithm; /* NULL for work alone */
    bool is_bare; /* the algorithm only stands for its collective, and a library is to choose */
    cube_number work;
    uint32_t times;
    CUBE_ARRAY(uint32_t) after; /* the phases that it waits for, which may stand later in the list */
    CUBE_ARRAY(struct cs_own_key {
        size_t key;
        const cs_value *value;
    })
    keys;
};

/* A value's source location and key, for error messages. */
typedef struct cs_site {
    cube_scope *scope;
    const char *location, *key;
} cs_site;

[[noreturn]] CUBE_PRINTF(3, 4) void cs_refuse_value(const cs_site *site, const char *text, const char *format,
                                                    ...);

cube_measure cs_get_measure(cube_key_type type);
int64_t cs_parse_integer(const cs_site *site, const char *text);
/* A node or rank: its number, or 0 for an @name, which only the network can resolve. */
int64_t cs_parse_node(const cs_site *site, const char *text);
const char *cs_parse_utf8(const cs_site *site, const char *text);
cube_number cs_parse_number(const cs_site *site, const char *text, cube_measure measure);

cs_value cs_make_integer_value(cube_scope *scope, int64_t integer);
cs_value cs_make_list_value(cube_scope *scope, const int64_t *list, size_t count, const char *separator);
/* For the types that are one number. `text` is for messages. */
cs_value cs_make_number_value(const cs_site *site, cube_key_type type, cube_number number, const char *text);

/* A list of integers or words, from its items. */
cs_value cs_parse_items(const cs_site *site, const cube_key *key, const char *const *items, size_t count);

/* Reads any type but a list of objects. Other lists are given with commas between. */
cs_value cs_parse_value(const cs_site *site, const cube_key *key, const char *text);

static inline bool cs_names_nodes(const cube_key *key)
{
    return key->is_rank || key->is_node;
}

/* Whether the key's list of integers may be empty, which its column shows as "none". */
static inline bool cs_allows_empty_list(const cube_key *key)
{
    return key->type == CUBE_KEY_INTEGERS && key->is_node && !key->choices;
}

/* Refuses a value that is outside a key's range or choices. */
void cs_check_value(cube_scope *scope, const cube_key *key, const cs_value *value);

#endif
