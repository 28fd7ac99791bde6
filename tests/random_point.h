/* Seeded random points for the property tests: a network, a model and costs. */
#ifndef TESTS_RANDOM_POINT_H
#define TESTS_RANDOM_POINT_H

#include "support.h"

/* The point that was drawn last: its arguments, and its costs in tenths. */
extern char network[256], model[256];
extern unsigned beta, mu, flight, gamma_cost, work, size;

void draw_point(uint64_t seed);

/* Sweeps the point with its costs multiplied by `scale`. False if it is refused. */
bool sweep_point(const char *algorithms, unsigned scale, const char *options);

/* Whether the row may fail as it did: each such failure is the model's answer, not a fault. */
bool is_expected_failure(const cube_row *row);

const cube_algorithm *draw_algorithm(void);

#endif
