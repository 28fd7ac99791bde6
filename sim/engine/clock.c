#include "engine/clock.h"
#include "util/number.h"

#include <math.h>

/* On a rounding clock the longest duration is about 2^40 ticks: fine enough for an error of 1e-9, and two
 * million of them fit in sequence. */
constexpr int DURATION_BITS = 40;
constexpr int MAX_FRACTION_BITS = 60;

/* The GCD of fractions is that of their numerators over the LCM of their denominators. */
void cs_add_duration(cs_durations *durations, cube_number time, double multiple)
{
    durations->max_duration = fmax(durations->max_duration, time.value * multiple);
    durations->has_divisor &= time.denominator != 0;
    if (!durations->has_divisor || time.numerator == 0)
        return;
    durations->numerator = cs_gcd(durations->numerator, time.numerator);
    durations->denominator *= time.denominator / cs_gcd(durations->denominator, time.denominator);
    durations->has_divisor = !(durations->denominator >> 64);
}

static cs_clock make_rounding_clock(double per_unit)
{
    int exponent = 0;
    frexp(fmin(fmax(per_unit, 0x1p-1020), 0x1p1020),
          &exponent); /* a power of two scales doubles without error */
    return (cs_clock){.tick.value = ldexp(1, -exponent), .per_unit = ldexp(1, exponent)};
}

cs_clock cs_make_clock(const cs_durations *durations, bool fine)
{
    double max_duration = durations->max_duration > 0 ? durations->max_duration : 1;
    if (!durations->has_divisor)
        return make_rounding_clock(ldexp(1, DURATION_BITS) / max_duration);
    cube_number tick = cs_fraction(durations->numerator ? durations->numerator : 1, durations->denominator);
    cs_clock clock = {true, tick, cs_reciprocal(tick).value, 0};
    int missing_bits = DURATION_BITS - ilogb(max_duration * clock.per_unit);
    return fine && missing_bits > 0 ? cs_scale_clock(&clock, missing_bits) : clock;
}

cs_clock cs_scale_clock(const cs_clock *clock, int bits)
{
    int fraction_bits = clock->fraction_bits + bits;
    if (clock->exact && fraction_bits >= 0 && fraction_bits <= MAX_FRACTION_BITS) {
        cube_number tick = cs_fraction((cube_wide)clock->tick.numerator << CUBE_MAX(-bits, 0),
                                       (cube_wide)clock->tick.denominator << CUBE_MAX(bits, 0));
        if (tick.denominator)
            return (cs_clock){true, tick, cs_reciprocal(tick).value, fraction_bits};
    }
    return make_rounding_clock(ldexp(clock->per_unit, bits));
}

cs_ticks cs_convert_exact_time(const cs_clock *clock, cube_number time)
{
    cube_number ticks = cs_product(time, cs_reciprocal(clock->tick));
    if (clock->exact && ticks.denominator == 1)
        return (cs_ticks)CUBE_MIN(ticks.numerator, (uint64_t)CS_OVERFLOW_TICKS);
    return cs_convert_time(clock, time.value);
}

cs_cost cs_make_cost(const cs_clock *clock, cube_number beta, cube_number mu, cube_number flight)
{
    cs_cost cost = {
        .beta = cs_convert_exact_time(clock, beta),
        .mu = cs_convert_exact_time(clock, mu),
        .flight = cs_convert_exact_time(clock, flight),
        .real_beta = beta.value * clock->per_unit,
        .real_mu = mu.value * clock->per_unit,
    };
    if (clock->exact && cost.beta <= CS_LAST_TICK)
        cost.exact_packets = cost.mu ? (uint64_t)((CS_LAST_TICK - cost.beta) / cost.mu) + 1 : UINT64_MAX;
    return cost;
}
