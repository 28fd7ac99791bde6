/* Repeatable random draws, made by GSL. */
#ifndef CS_RANDOM_H
#define CS_RANDOM_H

#include <cubesim/scope.h>

typedef struct cs_random cs_random;

/* A generator. Each `purpose` gives its own stream, so that one kind of draw never shifts another. */
cs_random *cs_create_random(cube_scope *scope, uint64_t seed, const char *purpose);

/* Starts its stream afresh. */
void cs_seed_random(cs_random *random, uint64_t seed, const char *purpose);

/* Uniform on 0 .. limit-1, for a limit of at least 1. */
uint32_t cs_draw_below(cs_random *random, uint32_t limit);

/* A positive (log-normal) factor with mean 1 and standard deviation `spread`. */
double cs_draw_factor(cs_random *random, double spread);

/* Exponential with mean 1: the gaps of a Poisson process. */
double cs_draw_exponential(cs_random *random);

/* Shuffles fewer than 2^32 items. */
void cs_shuffle_items(cs_random *random, void *items, size_t count, size_t size);

#endif
