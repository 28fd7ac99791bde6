/* Time as 64-bit ticks, and what a transfer costs in them. */
#ifndef CS_CLOCK_H
#define CS_CLOCK_H

#include <cubesim/text.h>

#define CS_INLINE __attribute__((always_inline)) static inline
#define CS_RARELY(condition) __builtin_expect(!!(condition), 0)

typedef int64_t cs_ticks;

/* The maximum time or duration. A sum of three values up to CS_OVERFLOW_TICKS fits in cs_ticks. */
constexpr cs_ticks CS_LAST_TICK = (cs_ticks)1 << 61;

/* The result of a conversion that is out of range. A value above CS_LAST_TICK is no time: it may be added to,
 * and must reach cs_check_ticks before it is scaled, rounded, subtracted from or scheduled. */
constexpr cs_ticks CS_OVERFLOW_TICKS = CS_LAST_TICK + 1;

typedef struct cs_clock {
    bool exact;       /* the tick divides every duration; otherwise each is rounded once */
    cube_number tick; /* in the job's unit */
    double per_unit;  /* ticks */
    /* An exact clock has a tick 2^spare_bits times finer than its durations need, for times that follow from
     * shared rates. */
    int fraction_bits;
} cs_clock;

/* What a link, or combining, costs in ticks. */
typedef struct cs_cost {
    cs_ticks beta, mu, flight; /* on an exact clock */
    uint64_t exact_packets;    /* messages shorter than this need no rounding; 0 on a rounding clock */
    double real_beta, real_mu;
} cs_cost;

/* The greatest common divisor of a run's durations. Start with CS_NO_DURATIONS. */
typedef struct cs_durations {
    cube_wide numerator, denominator;
    bool has_divisor;
    double max_duration;
} cs_durations;
#define CS_NO_DURATIONS ((cs_durations){.denominator = 1, .has_divisor = true})

/* Adds a time, of which one step may take about `multiple`. */
void cs_add_duration(cs_durations *durations, cube_number time, double multiple);

/* The exact clock if there is one, else a rounding clock of their scale. A `fine` one has fraction bits. */
cs_clock cs_make_clock(const cs_durations *durations, bool fine);

/* A clock with about 2^bits times as many ticks to the unit. It stays exact if `fraction_bits` allows. */
cs_clock cs_scale_clock(const cs_clock *clock, int bits);

/* Converts a parameter's value, exactly if the clock is exact. */
cs_ticks cs_convert_exact_time(const cs_clock *clock, cube_number time);

cs_cost cs_make_cost(const cs_clock *clock, cube_number beta, cube_number mu, cube_number flight);

/* Rounds a count of ticks. Returns CS_OVERFLOW_TICKS if it is out of range or NaN. */
static inline cs_ticks cs_round_ticks(double ticks)
{
    return ticks < (double)CS_LAST_TICK ? __builtin_llrint(ticks) : CS_OVERFLOW_TICKS;
}

/* Converts a time that a plan computed. Its last bits are rounding error, so it is rounded to a multiple of
 * 2^fraction_bits. */
static inline cs_ticks cs_convert_time(const cs_clock *clock, double time)
{
    double ticks = time * clock->per_unit;
    if (!clock->fraction_bits)
        return cs_round_ticks(ticks);
    double unit = (double)((cs_ticks)1 << clock->fraction_bits);
    return cs_round_ticks(__builtin_rint(ticks / unit) * unit);
}

static inline double cs_get_time(const cs_clock *clock, cs_ticks ticks)
{
    return (double)ticks * clock->tick.value;
}

/* A transfer's duration, multiplied by `factor`. */
static inline cs_ticks cs_scale_duration(const cs_cost *cost, uint64_t packets, double factor)
{
    return cs_round_ticks((cost->real_beta + (double)packets * cost->real_mu) * factor);
}

/* A transfer's duration, exact if the clock is. */
static inline cs_ticks cs_get_duration(const cs_cost *cost, uint64_t packets)
{
    if (__builtin_expect(packets < cost->exact_packets, 1))
        return cost->beta + (cs_ticks)packets * cost->mu;
    return cost->exact_packets ? CS_OVERFLOW_TICKS : cs_scale_duration(cost, packets, 1);
}

static inline cs_ticks cs_max_ticks(cs_ticks a, cs_ticks b)
{
    return a > b ? a : b;
}

#endif
