#include "util/sort.h"

#include <string.h>

constexpr size_t INSERTION_SORT_MAX = 48;
constexpr unsigned MAX_DIGIT_BITS = 11;

static void insertion_sort(cs_keyed *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        cs_keyed item = items[i];
        size_t j = i;
        for (; j > 0 && items[j - 1].key > item.key; j--)
            items[j] = items[j - 1];
        items[j] = item;
    }
}

static void distribute_by_digit(const cs_keyed *from, cs_keyed *to, size_t count, unsigned shift,
                                unsigned bits)
{
    size_t next[1 << MAX_DIGIT_BITS];
    size_t mask = ((size_t)1 << bits) - 1;
    memset(next, 0, (mask + 1) * sizeof *next);
    for (size_t i = 0; i < count; i++)
        next[from[i].key >> shift & mask]++;
    for (size_t digit = 0, before = 0; digit <= mask; digit++) {
        before += next[digit];
        next[digit] = before - next[digit];
    }
    for (size_t i = 0; i < count; i++)
        to[next[from[i].key >> shift & mask]++] = from[i];
}

void cs_sort(cube_scope *scope, cs_keyed_array *items, cs_keyed_array *scratch)
{
    size_t count = items->count;
    if (count <= INSERTION_SORT_MAX) {
        insertion_sort(items->at, count);
        return;
    }
    uint64_t differing = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        differing |= items->at[i].key ^ items->at[0].key;
        sorted &= items->at[i - 1].key <= items->at[i].key;
    }
    if (sorted)
        return;
    scratch->at = cube_grow(scope, scratch->at, &scratch->capacity, count, sizeof(cs_keyed));
    scratch->count = count;
    unsigned bits = count < 256 ? 6 : count < 2048 ? 8 : MAX_DIGIT_BITS;
    while (differing) { /* a radix sort over only those bits in which keys differ */
        unsigned shift = (unsigned)__builtin_ctzll(differing);
        uint64_t digit = differing >> shift & (((uint64_t)1 << bits) - 1);
        distribute_by_digit(items->at, scratch->at, count, shift, 64 - (unsigned)__builtin_clzll(digit));
        differing ^= digit << shift;
        cs_keyed_array filled = *scratch;
        *scratch = *items;
        *items = filled;
    }
}

void cs_heap_push(cube_scope *scope, cs_keyed_array *heap, cs_keyed item)
{
    size_t i = heap->count;
    (void)CUBE_APPEND(scope, *heap);
    for (; i > 0 && heap->at[(i - 1) / 2].key > item.key; i = (i - 1) / 2)
        heap->at[i] = heap->at[(i - 1) / 2];
    heap->at[i] = item;
}

cs_keyed cs_heap_pop(cs_keyed_array *heap)
{
    cs_keyed minimum = heap->at[0];
    cs_keyed last = heap->at[--heap->count];
    size_t i = 0;
    for (size_t child = 1; child < heap->count; i = child, child = 2 * i + 1) {
        child += child + 1 < heap->count && heap->at[child + 1].key < heap->at[child].key;
        if (heap->at[child].key >= last.key)
            break;
        heap->at[i] = heap->at[child];
    }
    heap->at[i] = last;
    return minimum;
}
