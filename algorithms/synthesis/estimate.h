/* An estimate of a schedule's time. It only selects: the plan's time comes from the engine, like any other's.
 */
#ifndef CS_SYNTHESIS_ESTIMATE_H
#define CS_SYNTHESIS_ESTIMATE_H

#include "synthesis/schedule.h"

typedef struct cs_estimate {
    double time;
    double congestion; /* the time that the busiest link spends on packets */
    double work;       /* as in cube_loads */
} cs_estimate;

cs_estimate cs_estimate_time(const cs_schedule *schedule, cs_pipelining pipelining);

#endif
