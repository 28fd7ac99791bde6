#include "output/inspection_sets.h"

cs_sets cs_sets_new(cube_scope *scope, uint32_t limit)
{
    cs_sets sets = {scope};
    *CUBE_APPEND(scope, sets.ranges) = (cube_range){0, 0};
    for (uint32_t member = 0; member < limit; member++) {
        cs_set_add(&sets, member);
        *CUBE_APPEND(scope, sets.ranges) = (cube_range){member, 1};
    }
    return sets;
}

cs_set cs_set_intern(cs_sets *sets)
{
    cube_range last = sets->ranges.at[sets->ranges.count - 1];
    uint32_t first = last.first + last.count;
    uint32_t count = (uint32_t)sets->members.count - first;
    const uint32_t *members = sets->members.at + first;
    sets->members.count = first;
    if (count < 2)
        return count ? cs_make_singleton(*members) : 0;
    uint64_t *set =
        cs_map_at(sets->scope, &sets->by_digest, cube_digest(0, members, count * sizeof *members) >> 1);
    if (!*set) {
        *set = sets->ranges.count;
        *CUBE_APPEND(sets->scope, sets->ranges) = (cube_range){first, count};
        sets->members.count += count;
    }
    return (cs_set)*set;
}

cs_set cs_set_union(cs_sets *sets, cs_set a, cs_set b)
{
    uint64_t *cached = cs_map_at(sets->scope, &sets->unions, cs_pair(a, b));
    if (*cached)
        return (cs_set)*cached;
    for (uint32_t i = 0, j = 0; i < cs_set_size(sets, a) || j < cs_set_size(sets, b);) {
        uint32_t left = i < cs_set_size(sets, a) ? cs_set_members(sets, a)[i] : CUBE_NONE;
        uint32_t right = j < cs_set_size(sets, b) ? cs_set_members(sets, b)[j] : CUBE_NONE;
        cs_set_add(sets, CUBE_MIN(left, right));
        i += left <= right;
        j += right <= left;
    }
    *cached = cs_set_intern(sets);
    return (cs_set)*cached;
}
