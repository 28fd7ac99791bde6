#include "workload/plan_symmetry.h"
#include "util/number.h"

#include <string.h>

cube_rank cs_combine_periods(cube_rank a, cube_rank b)
{
    return a && b ? a / (cube_rank)cs_gcd(a, b) * b : 0;
}

static bool have_equal_sides(const cube_shape *a, const cube_shape *b)
{
    return a && b && a->dimensions == b->dimensions &&
           memcmp(a->radix, b->radix, a->dimensions * sizeof *a->radix) == 0;
}

cube_symmetry cube_intersect_symmetries(cube_symmetry a, cube_symmetry b)
{
    return (cube_symmetry){
        .period = cs_combine_periods(a.period, b.period),
        .digit_period =
            have_equal_sides(a.shape, b.shape) ? cs_combine_periods(a.digit_period, b.digit_period) : 0,
        .shape = a.shape,
        .has_pieces = a.has_pieces || b.has_pieces,
        .permutes_blocks = a.permutes_blocks || b.permutes_blocks,
    };
}

cube_rank cs_find_period(cube_rank rank_count, bool (*is_period)(const void *context, cube_rank shift),
                         const void *context)
{
    cube_rank divisor = 1;
    for (; divisor * divisor < rank_count; divisor++)
        if (rank_count % divisor == 0 && is_period(context, divisor))
            return divisor;
    for (divisor -= divisor * divisor > rank_count; divisor > 1; divisor--)
        if (rank_count % divisor == 0 && is_period(context, rank_count / divisor))
            return rank_count / divisor;
    return 0;
}

static bool is_declared_shift(const cube_symmetry *symmetry, const cs_permutation *permutation)
{
    cube_rank shift = permutation->get_image(permutation, 0);
    bool is_shift = shift == 0 || (symmetry->period && shift % symmetry->period == 0);
    for (cube_rank rank = 1; is_shift && rank < permutation->rank_count; rank++)
        is_shift =
            permutation->get_image(permutation, rank) == cube_wrap(rank, shift, permutation->rank_count);
    return is_shift;
}

static bool is_declared_translation(const cube_symmetry *symmetry, const cs_permutation *permutation)
{
    if (!symmetry->digit_period)
        return false;
    const cube_shape *shape = symmetry->shape;
    uint32_t offsets[CUBE_MAX_DIMENSIONS];
    for (uint32_t d = 0; d < shape->dimensions; d++) {
        offsets[d] = cube_digit(shape, permutation->get_image(permutation, 0), d);
        if (offsets[d] % symmetry->digit_period)
            return false;
    }
    for (cube_rank rank = 1; rank < permutation->rank_count; rank++) {
        cube_rank expected = rank;
        for (uint32_t d = 0; d < shape->dimensions; d++)
            expected = offsets[d] ? cube_along(shape, expected, d, offsets[d]) : expected;
        if (permutation->get_image(permutation, rank) != expected)
            return false;
    }
    return true;
}

bool cs_is_symmetry(const cube_symmetry *symmetry, const cs_permutation *permutation)
{
    return is_declared_shift(symmetry, permutation) || is_declared_translation(symmetry, permutation);
}

/* What a shift of the outer ranks does to the inner plan's. */
typedef struct relabelled_shift {
    cs_permutation permutation;
    const cube_symmetry *inner;
    const cube_rank *order, *position;
    cube_rank shift;
} relabelled_shift;

static cube_rank get_relabelled_image(const cs_permutation *permutation, cube_rank rank)
{
    const relabelled_shift *self = (const relabelled_shift *)permutation;
    return self->position[cube_wrap(self->order[rank], self->shift, permutation->rank_count)];
}

static bool is_relabelled_period(const void *context, cube_rank shift)
{
    relabelled_shift self = *(const relabelled_shift *)context;
    self.shift = shift;
    return cs_is_symmetry(self.inner, &self.permutation);
}

cube_symmetry cs_relabel_symmetry(cube_symmetry symmetry, const cube_rank *order, const cube_rank *position,
                                  cube_rank rank_count)
{
    if (!symmetry.period)
        return (cube_symmetry){};
    relabelled_shift shift = {{get_relabelled_image, rank_count}, &symmetry, order, position};
    return (cube_symmetry){.period = cs_find_period(rank_count, is_relabelled_period, &shift),
                           .has_pieces = symmetry.has_pieces,
                           .permutes_blocks = symmetry.permutes_blocks};
}

/* A cut spreads its remainder evenly, so the lengths of its parts repeat. A relabelled plan shifts its pieces
 * by another distance than its ranks, but by one with the same multiples modulo their number. */
cube_symmetry cs_get_sized_symmetry(const cube_plan *plan, uint64_t size)
{
    cube_symmetry symmetry = cube_get_symmetry(plan);
    uint32_t length_period = plan->parts / (uint32_t)cs_gcd(size % plan->parts, plan->parts);
    if (!symmetry.has_pieces || length_period == 1)
        return symmetry;
    bool has_period = !symmetry.permutes_blocks && plan->ranks % length_period == 0;
    return (cube_symmetry){.period = has_period ? cs_combine_periods(symmetry.period, length_period) : 0};
}
