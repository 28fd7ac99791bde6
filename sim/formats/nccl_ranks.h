/* The Rank lines of an nccl-tests log: the hosts of the ranks, and their communicators. */
#ifndef CS_NCCL_RANKS_H
#define CS_NCCL_RANKS_H

#include "formats/log_lines.h"
#include "util/fields.h"
#include "util/string_table.h"

typedef struct cs_nccl_rank {
    uint32_t host, group;
    uint32_t index_on_host;
} cs_nccl_rank;

typedef struct cs_nccl_ranks {
    cs_string_table *host_names, *group_names;
    CUBE_ARRAY(cs_nccl_rank) ranks;
    CUBE_ARRAY(uint32_t) host_sizes;
    bool is_incomplete; /* a Rank line is missing */
} cs_nccl_ranks;

/* The simulated ranks are numbered host by host, however the launcher numbered them. */
typedef struct cs_nccl_layout {
    uint32_t rank_count;   /* 0 if unknown */
    uint32_t host_count;   /* 0 if unknown, or if the hosts have unequal numbers of ranks */
    uint32_t group_size;   /* 0 unless the ranks are split into several communicators */
    uint32_t group_stride; /* between successive ranks of one communicator */
} cs_nccl_layout;

void cs_clear_nccl_ranks(cs_nccl_ranks *self);

/* Reads "Rank 0 [Group 0] Pid 123 on HOST device ...". */
void cs_read_nccl_rank(cube_scope *scope, cs_nccl_ranks *self, const cs_fields *words);

/* Refuses communicators that the keys layout and along cannot express. */
cs_nccl_layout cs_get_nccl_layout(const cs_log_lines *lines, const cs_nccl_ranks *self);

/* The simulated rank of the log's `rank`, which is below the layout's `rank_count`. */
uint32_t cs_get_simulated_rank(const cs_nccl_ranks *self, cs_nccl_layout layout, uint32_t rank);

#endif
