#include "workload/communicator.h"
#include "util/shape.h"

#include <inttypes.h>
#include <string.h>

const cube_shape *cs_get_prefix_cube(cube_scope *scope, const cube_shape *shape, uint32_t count)
{
    if (count == shape->nodes)
        return shape;
    cube_shape *cube = cube_shape_new(scope);
    for (uint32_t d = 0; count % cube->nodes == 0 && cube->nodes < count; d++)
        cube_shape_extend(scope, cube, CUBE_MIN(shape->radix[d], count / cube->nodes));
    return cube->nodes == count ? cube : nullptr;
}

/* Counts through the sides that a communicator spans first, and then through the others. */
static void assign_slots(cube_scope *scope, const cs_grouping *grouping, cs_communicators *communicators)
{
    const cube_shape *layout = grouping->layout;
    if ((grouping->along & (grouping->along + 1)) == 0) /* they are the lowest */
        return;
    cube_rank *rank_in = CUBE_NEW(scope, cube_rank, layout->nodes);
    uint32_t *slot_of = CUBE_NEW(scope, uint32_t, layout->nodes);
    uint32_t assigned_count = 1;
    for (uint32_t is_spanned = 2; is_spanned-- > 0;) {
        for (uint32_t d = 0; d < layout->dimensions; d++) {
            if ((grouping->along >> d & 1) != is_spanned)
                continue;
            for (uint32_t slot = assigned_count; slot < assigned_count * layout->radix[d]; slot++)
                rank_in[slot] = rank_in[slot - assigned_count] + layout->stride[d];
            assigned_count *= layout->radix[d];
        }
    }
    for (uint32_t slot = 0; slot < layout->nodes; slot++)
        slot_of[rank_in[slot]] = slot;
    communicators->rank_in = rank_in;
    communicators->slot_of = slot_of;
}

/* A label in `shape` for each rank, rising with the rank. */
typedef struct labelling {
    const cs_communicators *communicators;
    const cube_shape *shape;
    const uint32_t *labels; /* NULL for the ranks' own numbers */
} labelling;

static uint32_t get_label(const labelling *self, uint32_t slot)
{
    cube_rank rank = cs_rank_in(self->communicators, slot);
    return self->labels ? self->labels[rank] : rank;
}

/* Finds how many values each digit takes in the communicator that starts at `first_slot`. False unless its
 * labels are all the combinations of those. */
static bool find_sides(const labelling *self, uint32_t first_slot, uint32_t sides[CUBE_MAX_DIMENSIONS])
{
    const cube_shape *shape = self->shape;
    uint32_t size = self->communicators->size;
    uint32_t origin = get_label(self, first_slot);
    bool is_consecutive = !self->labels && !self->communicators->rank_in;
    uint32_t block = 1; /* the ranks that the lower digits tell apart */
    for (uint32_t d = 0; d < shape->dimensions; block *= sides[d++]) {
        for (sides[d] = 1; (uint64_t)block * (sides[d] + 1) <= size; sides[d]++) {
            uint32_t start = first_slot + block * sides[d];
            uint32_t corner = get_label(self, start);
            if (cube_with_digit(shape, corner, d, cube_digit(shape, origin, d)) != origin)
                break;
            for (uint32_t i = 1; !is_consecutive && i < block; i++)
                if (get_label(self, start + i) - get_label(self, first_slot + i) != corner - origin)
                    return false;
        }
    }
    return block == size;
}

/* The cube that every communicator's labels fill; NULL if there is none. Sets `*spans_whole_lines`, unless
 * that is NULL. */
static const cube_shape *find_cube(cube_scope *scope, const labelling *self, bool *spans_whole_lines)
{
    const cs_communicators *communicators = self->communicators;
    const cube_shape *shape = self->shape;
    uint32_t sides[CUBE_MAX_DIMENSIONS];
    if (!shape || !find_sides(self, 0, sides))
        return nullptr;
    for (uint32_t i = 1; i < communicators->count; i++) {
        uint32_t other_sides[CUBE_MAX_DIMENSIONS];
        if (!find_sides(self, i * communicators->size, other_sides) ||
            memcmp(sides, other_sides, shape->dimensions * sizeof *sides) != 0)
            return nullptr;
    }
    cube_shape *cube = cube_shape_new(scope);
    bool is_whole = true;
    for (uint32_t d = 0; d < shape->dimensions; d++) {
        if (sides[d] > 1)
            cube_shape_extend(scope, cube, sides[d]);
        is_whole &= sides[d] == 1 || sides[d] == shape->radix[d];
    }
    if (spans_whole_lines)
        *spans_whole_lines = is_whole;
    return cube;
}

static bool is_rising(const cs_placement *placement)
{
    for (uint32_t rank = 1; placement->node_of && rank < placement->ranks; rank++)
        if (placement->node_of[rank] < placement->node_of[rank - 1])
            return false;
    return true;
}

/* Random failures would leave a cube in some repeats only, unless all nodes lie on one line. */
static bool keeps_cube_in_all_repeats(const cs_platform *platform)
{
    const cube_shape *shape = platform->graph->shape;
    uint32_t side_count = 0;
    for (uint32_t d = 0; shape && d < shape->dimensions; d++)
        side_count += shape->radix[d] > 1;
    return !platform->failed_node_count || side_count <= 1;
}

cs_rejection cs_form_communicators(cube_scope *scope, const cs_platform *platform, const cs_network *network,
                                   const cs_placement *placement, const cs_grouping *grouping,
                                   cs_communicators *communicators)
{
    const cube_graph *graph = platform->graph;
    cube_rank rank_count = placement->ranks;
    if (grouping->window && rank_count % grouping->window)
        return (cs_rejection){CS_NOT_APPLICABLE,
                              cube_format(scope, "window=%" PRId64 " does not divide the %u ranks",
                                          grouping->window, rank_count)};
    uint32_t size = grouping->along ? 1 : grouping->window ? (uint32_t)grouping->window : rank_count;
    for (uint32_t d = 0; grouping->along && d < grouping->layout->dimensions; d++)
        size *= grouping->along >> d & 1 ? grouping->layout->radix[d] : 1;
    *communicators = (cs_communicators){rank_count / size, size, .has_radix = grouping->radix};
    assign_slots(scope, grouping, communicators);

    if (is_rising(placement) && keeps_cube_in_all_repeats(platform))
        communicators->network_cube =
            find_cube(scope, &(labelling){communicators, graph->shape, placement->node_of},
                      &communicators->spans_whole_lines);
    const cube_shape *cube = communicators->network_cube;
    if (grouping->radix) {
        cube = cs_create_power_shape(scope, grouping->radix, size);
        if (!cube)
            return (cs_rejection){CS_NOT_APPLICABLE,
                                  cube_format(scope, "%u %s is no power of radix=%" PRId64, size,
                                              size < graph->nodes ? "ranks" : "nodes", grouping->radix)};
    }
    /* A placement that moves the ranks leaves them the cube of their own numbers. */
    if (!cube && placement->node_of && network->living == graph->nodes)
        cube = find_cube(scope, &(labelling){communicators, graph->shape}, nullptr);
    communicators->cube =
        cube ? cube : find_cube(scope, &(labelling){communicators, grouping->layout}, nullptr);
    return (cs_rejection){};
}

cs_placement cs_place_communicator(cube_scope *scope, const cs_communicators *communicators,
                                   const cs_placement *placement, cube_node vertex_count)
{
    cs_placement members = *placement;
    members.ranks = communicators->size;
    if (!communicators->rank_in)
        return members;
    members.node_of = CUBE_NEW(scope, cube_node, placement->ranks);
    members.rank_of = memset(CUBE_NEW(scope, uint32_t, vertex_count), 0xFF, vertex_count * sizeof(uint32_t));
    for (uint32_t slot = 0; slot < placement->ranks; slot++) {
        members.node_of[slot] = cs_node_of(placement, communicators->rank_in[slot]);
        members.rank_of[members.node_of[slot]] = slot;
    }
    return members;
}
