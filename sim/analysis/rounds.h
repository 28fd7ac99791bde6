/* Rounds: a run's messages numbered by what depends on what, whatever steps the ranks' programs have.
 *
 * A message is in the round after the last one that it had to wait for: those that its sender had to receive
 * first, those that its receiver had to if the send is not buffered, those that an earlier step of its lane
 * waited to send, and the one before it from the same sender to the same receiver, or to any if it has one
 * port. The first round is 1. */
#ifndef CS_ROUNDS_H
#define CS_ROUNDS_H

#include "analysis/trace.h"

typedef struct cs_rounds {
    uint32_t count;
    uint32_t *of_op;          /* for each send; 0 for other operations */
    uint32_t *before, *after; /* for each step, the last round that its start and its end waited for */
} cs_rounds;

cs_rounds cs_find_rounds(cs_trace *trace);

#endif
