/* The built-in plug-ins. A new one is a file, a line here and a line in meson.build. */
#include "plugin/builtin_api.h"

#include <cubesim/plugin.h>

// clang-format off
#define TOPOLOGIES(X) \
    X(cs_hypercube) \
    X(cs_binary) \
    X(cs_complete) \
    X(cs_ring) \
    X(cs_torus) \
    X(cs_mesh) \
    X(cs_tree) \
    X(cs_switch) \
    X(cs_product_topology) \
    X(cs_fat_tree) \
    X(cs_dragonfly) \
    X(cs_graph)

#define ALGORITHMS(X) \
    X(cs_send_routed) \
    X(cs_send_parallel_paths) \
    X(cs_multicast_common_dimension) \
    X(cs_broadcast_simultaneous) \
    X(cs_broadcast_recursive) \
    X(cs_broadcast_binomial) \
    X(cs_broadcast_spanning_tree) \
    X(cs_broadcast_pipelined) \
    X(cs_broadcast_rail_chains) \
    X(cs_broadcast_synthesized) \
    X(cs_scatter_simultaneous) \
    X(cs_scatter_recursive) \
    X(cs_scatter_rotated) \
    X(cs_scatter_spanning_tree) \
    X(cs_scatter_synthesized) \
    X(cs_gather_simultaneous) \
    X(cs_gather_recursive) \
    X(cs_gather_rotated) \
    X(cs_gather_spanning_tree) \
    X(cs_gather_synthesized) \
    X(cs_reduce_recursive) \
    X(cs_reduce_binomial) \
    X(cs_reduce_spanning_tree) \
    X(cs_reduce_pipelined) \
    X(cs_reduce_rail_chains) \
    X(cs_reduce_synthesized) \
    X(cs_total_exchange_partition) \
    X(cs_total_exchange_rotated) \
    X(cs_total_exchange_bruck) \
    X(cs_total_exchange_ring) \
    X(cs_total_exchange_ring_blocking) \
    X(cs_total_exchange_ring_parity) \
    X(cs_total_exchange_ring_overlap) \
    X(cs_total_exchange_synthesized) \
    X(cs_total_exchange_torus_rings) \
    X(cs_total_exchange_hierarchical) \
    X(cs_total_exchange_rail_rings) \
    X(cs_transposition_recursive) \
    X(cs_transposition_partition) \
    X(cs_transposition_rotated) \
    X(cs_transposition_direct) \
    X(cs_transposition_pairwise) \
    X(cs_transposition_bruck) \
    X(cs_transposition_synthesized) \
    X(cs_reduce_scatter_rotated) \
    X(cs_reduce_scatter_ring) \
    X(cs_reduce_scatter_synthesized) \
    X(cs_reduce_scatter_torus_rings) \
    X(cs_reduce_scatter_hierarchical) \
    X(cs_reduce_scatter_rail_rings) \
    X(cs_allreduce_partition) \
    X(cs_allreduce_rotated) \
    X(cs_allreduce_ring) \
    X(cs_allreduce_halving_doubling) \
    X(cs_allreduce_recursive_doubling) \
    X(cs_allreduce_synthesized) \
    X(cs_allreduce_torus_rings) \
    X(cs_allreduce_hierarchical) \
    X(cs_allreduce_rail_rings) \
    X(cs_allreduce_double_tree) \
    X(cs_allreduce_rail_trees) \
    X(cs_allreduce_swing) \
    X(cs_prefix_sum_partition) \
    X(cs_shift_simd) \
    X(cs_shift_mimd) \
    X(cs_barrier_dissemination) \
    X(cs_tree_max_subtree) \
    X(cs_tree_map_subtree) \
    X(cs_farm_scheduled) \
    X(cs_farm_on_demand) \
    X(cs_dot_product_blocks) \
    X(cs_traffic_rows) \
    X(cs_traffic_blocks) \
    X(cs_pattern_uniform) \
    X(cs_pattern_permutation) \
    X(cs_pattern_complement) \
    X(cs_pattern_transpose) \
    X(cs_pattern_tornado) \
    X(cs_pattern_incast) \
    X(cs_pattern_file) \
    X(cs_schedule_goal) \
    X(cs_schedule_msccl)

#define DECLARE_TOPOLOGY(name) extern const cube_topology name;
#define DECLARE_ALGORITHM(name) extern const cube_algorithm name;
#define ADDRESS(name) &(name),
TOPOLOGIES(DECLARE_TOPOLOGY)
ALGORITHMS(DECLARE_ALGORITHM)

static const cube_topology *const topologies[] = {TOPOLOGIES(ADDRESS) nullptr};
static const cube_algorithm *const algorithms[] = {ALGORITHMS(ADDRESS) nullptr};
// clang-format on

cube_registry *cube_registry_new(cube_error *error)
{
    return cs_create_registry(&(cube_plugin){CUBE_ABI, topologies, algorithms}, error);
}
