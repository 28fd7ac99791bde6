#include "engine/event_order.h"

/* For ids that are dense in their range: sets a bit for each, and reads the bits in order. */
static void sort_with_bitmap(cs_sorter *sorter, cs_ids *ids, size_t words)
{
    if (sorter->bitmap_capacity < words) {
        cube_release(sorter->scope, sorter->bitmap);
        sorter->bitmap = CUBE_NEW(sorter->scope, uint64_t, 2 * words);
        sorter->bitmap_capacity = 2 * words;
    }
    uint64_t *bitmap = sorter->bitmap;
    /* Neighbouring ids mostly share a word, which is gathered in a register. */
    uint64_t bits = 0;
    uint32_t word = 0;
    for (const uint32_t *id = ids->at, *end = id + ids->count; id < end; id++) {
        if (*id / 64 != word) {
            bitmap[word] |= bits;
            bits = 0;
            word = *id / 64;
        }
        bits |= (uint64_t)1 << *id % 64;
    }
    bitmap[word] |= bits;
    uint32_t *out = ids->at;
    for (word = 0; word < words; bitmap[word++] = 0)
        for (bits = bitmap[word]; bits; bits &= bits - 1)
            *out++ = word * 64 + (uint32_t)__builtin_ctzll(bits);
}

static uint64_t get_identity(const void *, uint32_t id)
{
    return id;
}

void cs_sort_ids(cs_sorter *sorter, cs_ids *ids, uint32_t max_id)
{
    if (ids->count == (size_t)max_id + 1) /* all are there */
        for (size_t id = 0, count = ids->count; id < count; id++)
            ids->at[id] = (uint32_t)id;
    else if (ids->count > max_id / 512 + 1)
        sort_with_bitmap(sorter, ids, max_id / 64 + 1);
    else
        cs_sort_ids_by_key(sorter, ids, get_identity, nullptr);
}
