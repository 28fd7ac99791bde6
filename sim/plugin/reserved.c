#include "plugin/reserved.h"

const char cs_reserved_topologies[] = "hypercube binary complete ring torus mesh tree graph";

const char cs_reserved_algorithms[] =
    "send/routed send/parallel-paths multicast/common-dimension broadcast/simultaneous "
    "broadcast/recursive broadcast/binomial broadcast/spanning-tree broadcast/pipelined "
    "scatter/simultaneous scatter/recursive scatter/rotated scatter/spanning-tree gather/simultaneous "
    "gather/recursive gather/rotated gather/spanning-tree reduce/recursive reduce/binomial "
    "reduce/spanning-tree reduce/pipelined total-exchange/partition total-exchange/rotated "
    "total-exchange/bruck total-exchange/ring total-exchange/ring-blocking total-exchange/ring-parity "
    "total-exchange/ring-overlap total-exchange/synthesized transposition/recursive "
    "transposition/partition transposition/rotated transposition/direct transposition/pairwise "
    "transposition/bruck reduce-scatter/rotated reduce-scatter/ring reduce-scatter/synthesized "
    "allreduce/partition allreduce/rotated allreduce/ring allreduce/halving-doubling "
    "allreduce/synthesized prefix-sum/partition shift/simd shift/mimd barrier/dissemination "
    "tree-max/subtree tree-map/subtree farm/scheduled farm/on-demand dot-product/blocks traffic/rows "
    "traffic/blocks schedule/goal schedule/msccl";

const char cs_reserved_keys[] =
    "title label topology nodes max_degree algorithm schedule size beta mu bandwidth node_bandwidth "
    "flight gamma ports switching send_mode eager_limit links failed_links placement jitter repeats seed "
    "verify expect root window radix distance op values among arity base cell_time children density depth "
    "destination destination_count destinations dimension file frames grain length levels segments shape "
    "side spread steps tasks work";

const char cs_reserved_columns[] =
    "sweeps degree diameter status time unit formula predicted agrees lower_bound verified messages hops "
    "volume result speedup efficiency time_sd time_ci95 time_max version note winner runner_up margin "
    "bound_ratio left_out";
