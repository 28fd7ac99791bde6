/* The engine: connects a plan's ranks to a transport, and processes their events in order of time. Its files
 * are in three groups: event_* (the queue), rank* (steps and matching) and transport* (link models). */
#ifndef CS_ENGINE_H
#define CS_ENGINE_H

#include "engine/observer.h"
#include "engine/protocols.h"
#include "engine/simulation.h"
#include "util/scope.h"

/* Runs the simulation in `scope`, which it first clears. Every failure is reported in `outcome->error`: also
 * lack of memory, cancellation, and a time that no clock can represent. `observer` may be null. */
void cs_run_simulation(const cs_simulation *simulation, cs_observer *observer, cube_scope *scope,
                       cs_outcome *outcome);

/* The cost in ticks of combining at `gamma` a packet. */
cs_cost cs_get_combining_cost(const cs_clock *clock, cube_number gamma);

#endif
