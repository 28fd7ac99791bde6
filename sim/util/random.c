#include "util/random.h"
#include "util/map.h"

#include <cubesim/text.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_rng.h>
#include <math.h>
#include <string.h>

struct cs_random {
    gsl_rng generator;
    double spread, sigma; /* the last requested spread, and the standard deviation of its logarithm */
};

void cs_seed_random(cs_random *random, uint64_t seed, const char *purpose)
{
    /* Taus2 is quick to seed, but reads only 32 bits of the seed, hence the mixing. */
    gsl_rng_set(&random->generator, cube_digest(cs_mix(seed), purpose, strlen(purpose)) >> 32);
}

cs_random *cs_create_random(cube_scope *scope, uint64_t seed, const char *purpose)
{
    /* Not gsl_rng_alloc, which aborts the process when memory runs out. */
    cs_random *random = CUBE_NEW(scope, cs_random, 1);
    random->generator = (gsl_rng){gsl_rng_taus2, cube_alloc(scope, 1, gsl_rng_taus2->size)};
    cs_seed_random(random, seed, purpose);
    return random;
}

double cs_draw_exponential(cs_random *random)
{
    return gsl_ran_exponential(&random->generator, 1);
}

uint32_t cs_draw_below(cs_random *random, uint32_t limit)
{
    return limit > 1 ? (uint32_t)gsl_rng_uniform_int(&random->generator, limit) : 0;
}

double cs_draw_factor(cs_random *random, double spread)
{
    if (spread != random->spread) {
        random->spread = spread;
        random->sigma = sqrt(log1p(spread * spread));
    }
    double sigma = random->sigma;
    return exp(gsl_ran_gaussian_ziggurat(&random->generator, sigma) - sigma * sigma / 2);
}

void cs_shuffle_items(cs_random *random, void *items, size_t count, size_t size)
{
    if (count > 1)
        gsl_ran_shuffle(&random->generator, items, count, size);
}
