/* Lower bounds on a collective's time. docs/optimal.md gives the proofs. */
#ifndef CS_BOUND_H
#define CS_BOUND_H

#include "workload/job.h"

/* For a job that has been planned, unless all its ranks take part alike. NaN if it is no collective. */
double cs_get_lower_bound(const cs_job *job);

#endif
