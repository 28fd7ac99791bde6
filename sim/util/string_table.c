/* A string table, which interns a file's labels and node names. */
#include "util/string_table.h"
#include "util/map.h"
#include "util/text.h"

#include <cubesim/shape.h>

constexpr size_t MAX_INLINE_LENGTH = 7;

typedef struct word {
    size_t start, length; /* in `bytes` */
} word;

struct cs_string_table {
    cube_scope *scope;
    CUBE_ARRAY(word) list;
    cs_string bytes;
    cs_map numbers; /* from a word's key to its number plus 1 */
};

cs_string_table *cs_create_string_table(cube_scope *scope)
{
    cs_string_table *words = CUBE_NEW(scope, cs_string_table, 1);
    words->scope = scope;
    return words;
}

void cs_clear_string_table(cs_string_table *words)
{
    words->bytes.count = words->list.count = 0;
    cs_map_clear(words->scope, &words->numbers);
}

/* Most words are short, and their bytes are their key. A long one has its digest, in a range that short ones
 * do not reach, or the next key that no other word has. */
static inline uint64_t get_hash_key(const cs_string_table *words, const char *text, size_t length)
{
    if (length <= MAX_INLINE_LENGTH) {
        uint64_t key = 1;
        for (size_t i = 0; i < length; i++)
            key = key << 8 | (unsigned char)text[i];
        return key;
    }
    uint64_t key = cube_digest(0, text, length) >> 2 | (uint64_t)1 << 62;
    for (uint64_t found; (found = cs_map_get(&words->numbers, key)); key++) {
        const word *known = &words->list.at[found - 1];
        if (known->length == length && memcmp(words->bytes.at + known->start, text, length) == 0)
            break;
    }
    return key;
}

uint32_t cs_find_string(const cs_string_table *words, const char *text, size_t length)
{
    uint64_t found = cs_map_get(&words->numbers, get_hash_key(words, text, length));
    return found ? (uint32_t)found - 1 : CUBE_NONE;
}

uint32_t cs_intern_string(cs_string_table *words, const char *text, size_t length)
{
    uint64_t *found = cs_map_at(words->scope, &words->numbers, get_hash_key(words, text, length));
    if (!*found) {
        *CUBE_APPEND(words->scope, words->list) = (word){words->bytes.count, length};
        cs_add(words->scope, &words->bytes, text, length);
        *found = words->list.count;
    }
    return (uint32_t)*found - 1;
}

uint32_t cs_count_strings(const cs_string_table *words)
{
    return (uint32_t)words->list.count;
}

const char *cs_get_string(const cs_string_table *words, uint32_t number)
{
    const word *known = &words->list.at[number];
    return memcpy(cube_alloc(words->scope, known->length + 1, 1), words->bytes.at + known->start,
                  known->length);
}
