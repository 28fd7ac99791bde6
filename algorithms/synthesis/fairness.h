/* What fair sharing does to a round under switching=flow. A link serves its messages equally, whatever their
 * lengths, so a long one can be held back on one link and leave another idle: the round then takes longer
 * than its busiest link needs. */
#ifndef CS_FAIRNESS_H
#define CS_FAIRNESS_H

#include "synthesis/connections.h"

/* Forecasts when each channel's `blocks` end if all begin together, and returns the latest time. Adds to
 * `work`. */
double cs_forecast_fair_ends(const cs_connections *connections, const double *blocks, double *ends,
                             double *work);

/* For loads on a view, if channels are contended: makes each channel's own link as slow as fair sharing makes
 * the channel, so that traffic will leave those that end last. */
void cs_apply_fair_sharing(const cs_connections *connections, cube_loads *loads, double *block_time);

#endif
