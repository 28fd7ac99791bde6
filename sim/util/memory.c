/* A scope's blocks of memory. */
#include "util/scope.h"

#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

constexpr size_t MIB = 1 << 20;
constexpr size_t PAGE = 4096;
constexpr size_t HUGE_PAGE = 2 * MIB;
constexpr size_t HUGE_BLOCK = 3 * MIB;
constexpr size_t MALLOC_HEADER = 32;
constexpr unsigned MAX_RECYCLED = 64; /* blocks of each size */

#ifdef CS_SANITIZED /* the sanitizers must see each block's true size and lifetime */
constexpr bool RECYCLES = false;
#else
constexpr bool RECYCLES = true;
#endif

/* 48 bytes, so that with malloc's own 16 a large block starts on a cache line. */
typedef struct cs_block {
    struct cs_block *previous, *next;
    size_t bytes;
    size_t padding[3];
} cs_block;

/* The shared counter moves in whole MiB, so that small runs on many threads never touch it. */
static void update_usage(cube_scope *scope, size_t used)
{
    size_t reserved = used / MIB * MIB;
    if (scope->budget && reserved != scope->reserved) {
        size_t change = reserved - scope->reserved; /* wraps around when memory is released */
        size_t total = atomic_fetch_add(&scope->budget->used, change) + change;
        if (reserved > scope->reserved && total > scope->budget->limit) {
            atomic_fetch_sub(&scope->budget->used, change);
            cs_out_of_memory(scope);
        }
        scope->reserved = reserved;
    }
    scope->used = used;
}

static unsigned get_size_order(size_t bytes)
{
    return 64 - (unsigned)__builtin_clzll(bytes - 1);
}

static bool is_recyclable(const cube_scope *scope, size_t bytes)
{
    return RECYCLES && scope->recycler && get_size_order(bytes) < CS_RECYCLED_ORDERS;
}

static cs_block *pop_recycled(cs_recycler *recycler, unsigned order)
{
    cs_block *block = recycler->blocks[order];
    recycler->blocks[order] = block->next;
    recycler->counts[order]--;
    return block;
}

static void free_block(cube_scope *scope, cs_block *block)
{
    unsigned order = get_size_order(block->bytes);
    if (!is_recyclable(scope, block->bytes) || scope->recycler->counts[order] == MAX_RECYCLED) {
        free(block);
        return;
    }
    block->next = scope->recycler->blocks[order];
    scope->recycler->blocks[order] = block;
    scope->recycler->counts[order]++;
}

static size_t get_block_size(cube_scope *scope, size_t count, size_t size)
{
    size_t bytes = 0;
    if (ckd_mul(&bytes, count, size) || bytes > SIZE_MAX / 4)
        cs_out_of_memory(scope);
    bytes += sizeof(cs_block);
    if (is_recyclable(scope, bytes))
        return (size_t)1 << get_size_order(bytes);
    /* Linux aligns a mapping for huge pages only if its length, with malloc's header, is a multiple
     * of one. */
    return bytes < HUGE_BLOCK
               ? bytes
               : (bytes + MALLOC_HEADER + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE - MALLOC_HEADER;
}

/* Huge pages save large runs most of their page faults and TLB misses. Advising the block's every page
 * keeps its mapping in one piece, which realloc can then move without copying. */
static void advise_huge_pages(cs_block *block)
{
#ifdef MADV_HUGEPAGE
    size_t page_offset = (uintptr_t)block % PAGE;
    if (block->bytes >= HUGE_BLOCK)
        madvise((char *)block - page_offset, block->bytes + page_offset + sizeof(size_t), MADV_HUGEPAGE);
#else
    (void)block;
#endif
}

static void *link_block(cube_scope *scope, cs_block *block, size_t bytes)
{
    block->bytes = bytes;
    *(block->previous ? &block->previous->next : &scope->blocks) = block;
    if (block->next)
        block->next->previous = block;
    advise_huge_pages(block);
    return block + 1;
}

static void *allocate_block(cube_scope *scope, size_t bytes, size_t zeroed)
{
    update_usage(scope, scope->used + bytes);
    cs_block *block = nullptr;
    if (is_recyclable(scope, bytes) && scope->recycler->counts[get_size_order(bytes)]) {
        block = pop_recycled(scope->recycler, get_size_order(bytes));
        memset(block + 1, 0, zeroed);
    } else {
        block = zeroed ? calloc(1, bytes) : malloc(bytes);
    }
    if (!block) {
        update_usage(scope, scope->used - bytes);
        cs_out_of_memory(scope);
    }
    block->previous = nullptr;
    block->next = scope->blocks;
    return link_block(scope, block, bytes);
}

void *cube_alloc(cube_scope *scope, size_t count, size_t size)
{
    return allocate_block(scope, get_block_size(scope, count, size), count * size);
}

void *cube_grow(cube_scope *scope, void *block, size_t *capacity, size_t count, size_t size)
{
    if (block && count <= *capacity)
        return block;
    size_t new_capacity = *capacity + (*capacity * size < 64 * MIB ? *capacity : *capacity / 4) + 16;
    new_capacity = new_capacity < count ? count : new_capacity;
    size_t bytes = get_block_size(scope, new_capacity, size);
    if (block && is_recyclable(scope, bytes)) {
        void *old = block;
        block = memcpy(allocate_block(scope, bytes, 0), old, *capacity * size);
        cube_release(scope, old);
    } else if (block) {
        cs_block *old = (cs_block *)block - 1;
        size_t before = scope->used;
        update_usage(scope, before - old->bytes + bytes);
        cs_block *grown = realloc(old, bytes);
        if (!grown) {
            update_usage(scope, before);
            cs_out_of_memory(scope);
        }
        block = link_block(scope, grown, bytes);
    } else {
        block = allocate_block(scope, bytes, 0);
    }
    *capacity = new_capacity;
    return block;
}

void cube_release(cube_scope *scope, void *block)
{
    if (!block)
        return;
    cs_block *header = (cs_block *)block - 1;
    *(header->previous ? &header->previous->next : &scope->blocks) = header->next;
    if (header->next)
        header->next->previous = header->previous;
    update_usage(scope, scope->used - header->bytes);
    free_block(scope, header);
}

void cs_release_all(cube_scope *scope)
{
    while (scope->blocks) {
        cs_block *block = scope->blocks;
        scope->blocks = block->next;
        free_block(scope, block);
    }
    update_usage(scope, 0);
}

void cs_recycler_empty(cs_recycler *recycler)
{
    for (unsigned order = 0; order < CS_RECYCLED_ORDERS; order++)
        while (recycler->counts[order])
            free(pop_recycled(recycler, order));
}

size_t cs_default_budget(void)
{
    size_t bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    FILE *cgroup_file = fopen("/sys/fs/cgroup/memory.max", "r");
    char line[32];
    if (cgroup_file && fgets(line, sizeof line, cgroup_file)) {
        size_t limit = strtoull(line, nullptr, 10); /* 0 for "max" */
        bytes = limit && limit < bytes ? limit : bytes;
    }
    if (cgroup_file)
        fclose(cgroup_file);
    return bytes / 5 * 4;
}
