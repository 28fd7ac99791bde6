#include "formats/nccl_ranks.h"
#include "util/fields.h"
#include "util/string_table.h"

#include <stdlib.h>
#include <string.h>

void cs_clear_nccl_ranks(cs_nccl_ranks *self)
{
    cs_clear_string_table(self->host_names);
    cs_clear_string_table(self->group_names);
    self->ranks.count = self->host_sizes.count = 0;
    self->is_incomplete = false;
}

void cs_read_nccl_rank(cube_scope *scope, cs_nccl_ranks *self, const cs_fields *words)
{
    size_t host_index = cs_find_log_word(words, "on") + 1;
    if (host_index >= words->count || !cs_is_integer(words->at[1]))
        return;
    unsigned long number = strtoul(words->at[1], nullptr, 10);
    if (number == 0)
        cs_clear_nccl_ranks(self);
    self->is_incomplete |= number != self->ranks.count;
    const char *group = strcmp(words->at[2], "Group") == 0 ? words->at[3] : "0";
    uint32_t host = cs_intern_string(self->host_names, words->at[host_index], strlen(words->at[host_index]));
    if (host == self->host_sizes.count)
        *CUBE_APPEND(scope, self->host_sizes) = 0;
    cs_nccl_rank rank = {host, cs_intern_string(self->group_names, group, strlen(group)),
                         self->host_sizes.at[host]++};
    *CUBE_APPEND(scope, self->ranks) = rank;
}

uint32_t cs_get_simulated_rank(const cs_nccl_ranks *self, cs_nccl_layout layout, uint32_t rank)
{
    const cs_nccl_rank *listed = &self->ranks.at[rank];
    return layout.host_count ? listed->host * self->host_sizes.at[0] + listed->index_on_host : rank;
}

/* Sets the size and stride of the communicators. False unless all have the same. */
static bool find_group_shape(cube_scope *scope, const cs_nccl_ranks *self, cs_nccl_layout *layout)
{
    uint32_t rank_count = layout->rank_count;
    uint32_t group_count = cs_count_strings(self->group_names);
    if (rank_count < 2 * group_count || rank_count % group_count)
        return false;
    uint32_t *groups = CUBE_NEW(scope, uint32_t, rank_count);
    for (uint32_t rank = 0; rank < rank_count; rank++)
        groups[cs_get_simulated_rank(self, *layout, rank)] = self->ranks.at[rank].group;
    uint32_t size = layout->group_size = rank_count / group_count;
    uint32_t stride = 1;
    while (stride < rank_count && groups[stride] != groups[0])
        stride++;
    layout->group_stride = stride;
    bool is_regular = group_count % stride == 0;
    for (uint32_t rank = 0; is_regular && rank < rank_count; rank++)
        is_regular = groups[rank] == groups[rank - rank / stride % size * stride];
    cube_release(scope, groups);
    return is_regular;
}

cs_nccl_layout cs_get_nccl_layout(const cs_log_lines *lines, const cs_nccl_ranks *self)
{
    cs_nccl_layout layout = {};
    if (!self->is_incomplete)
        layout = (cs_nccl_layout){(uint32_t)self->ranks.count, (uint32_t)self->host_sizes.count};
    for (size_t host = 1; host < self->host_sizes.count; host++)
        if (self->host_sizes.at[host] != self->host_sizes.at[0])
            layout.host_count = 0;
    if (cs_count_strings(self->group_names) > 1 && !find_group_shape(lines->scope, self, &layout))
        cs_refuse_log(lines, "Group",
                      self->is_incomplete
                          ? "this run was split into groups, but some of its Rank lines are missing"
                          : "the groups above must have equally many ranks, at least 2, at equal strides");
    return layout;
}
