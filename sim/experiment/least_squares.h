/* Least squares on the linearized times of simulated runs. */
#ifndef CS_LEAST_SQUARES_H
#define CS_LEAST_SQUARES_H

#include "experiment/jacobian.h"

/* The root mean square of the model's errors, in logarithms and with outliers discounted. */
double cs_compute_misfit(const cs_jacobian *jacobian, const cs_model *model);

/* Moves the model's free parameters to the best optimum that is found from their current values, and from
 * `restart_count` random points near their typical values. Marks those that the measurements leave
 * undetermined. `prior_scale` multiplies the weight of the priors. */
void cs_solve_least_squares(const cs_jacobian *jacobian, cs_model *model, unsigned restart_count,
                            double prior_scale);

#endif
