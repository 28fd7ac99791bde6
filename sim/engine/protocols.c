#include "engine/protocols.h"

static bool have_equal_factors(const cs_protocol *a, const cs_protocol *b)
{
    return a == b ||
           (a && b && a->latency.value == b->latency.value && a->efficiency.value == b->efficiency.value);
}

uint32_t cs_intern_protocol(cs_protocol_set *set, const cs_protocol *protocol)
{
    for (uint32_t index = 0; index < set->count; index++)
        if (have_equal_factors(set->at[index], protocol))
            return index;
    if (set->count == CUBE_COUNT(set->at))
        return CUBE_NONE;
    set->at[set->count] = protocol;
    return set->count++;
}

cs_link_class cs_scale_link_class(const cs_link_class *link_class, const cs_protocol *protocol)
{
    if (!protocol)
        return *link_class;
    cube_costs costs = {true, true, true, link_class->beta, link_class->mu, link_class->flight};
    costs = cs_apply_protocol(costs, protocol);
    return (cs_link_class){costs.beta, costs.mu, costs.flight};
}

cube_number cs_scale_latency(cube_number time, const cs_protocol *protocol)
{
    return protocol ? cs_apply_protocol((cube_costs){.has_beta = true, .beta = time}, protocol).beta : time;
}

cs_cost cs_get_link_cost(const cs_clock *clock, const cs_link_class *link_class, const cs_protocol *protocol)
{
    cs_link_class scaled = cs_scale_link_class(link_class, protocol);
    return cs_make_cost(clock, scaled.beta, scaled.mu, scaled.flight);
}
