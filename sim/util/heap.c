#include "util/heap.h"

#include <string.h>

static void store_item(cs_id_heap *heap, size_t index, cs_keyed item)
{
    heap->items.at[index] = item;
    heap->indices[item.value] = (uint32_t)index + 1;
}

/* Sifts `item` up or down from the vacant `index`. */
static void sift_item(cs_id_heap *heap, size_t index, cs_keyed item)
{
    const cs_keyed *items = heap->items.at;
    size_t count = heap->items.count;
    for (; index > 0 && items[(index - 1) / 2].key > item.key; index = (index - 1) / 2)
        store_item(heap, index, items[(index - 1) / 2]);
    for (size_t child = 2 * index + 1; child < count; index = child, child = 2 * index + 1) {
        child += child + 1 < count && items[child + 1].key < items[child].key;
        if (items[child].key >= item.key)
            break;
        store_item(heap, index, items[child]);
    }
    store_item(heap, index, item);
}

void cs_id_heap_set(cube_scope *scope, cs_id_heap *heap, uint32_t id, uint64_t key)
{
    if (id >= heap->index_capacity) {
        size_t old_capacity = heap->index_capacity;
        heap->indices =
            cube_grow(scope, heap->indices, &heap->index_capacity, (size_t)id + 1, sizeof *heap->indices);
        memset(heap->indices + old_capacity, 0,
               (heap->index_capacity - old_capacity) * sizeof *heap->indices);
    }
    if (!heap->indices[id]) {
        (void)CUBE_APPEND(scope, heap->items);
        heap->indices[id] = (uint32_t)heap->items.count;
    }
    sift_item(heap, heap->indices[id] - 1, (cs_keyed){key, id});
}

void cs_id_heap_pop(cs_id_heap *heap)
{
    heap->indices[heap->items.at[0].value] = 0;
    if (--heap->items.count)
        sift_item(heap, 0, heap->items.at[heap->items.count]);
}
