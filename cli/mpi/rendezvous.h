/* Whether real ranks may wait for their buffered sends. */
#ifndef CLI_RENDEZVOUS_H
#define CLI_RENDEZVOUS_H

#include <cubesim/plan.h>

/* In the simulator a send leaves its node whether or not its receive is posted, but MPI may complete one only
 * after that. True if the plan ends even when every send under cube_wait_for_sends needs its receive. False
 * for a plan with state or wildcards, whose matching cannot be known beforehand. */
bool cli_can_wait_for_sends(const cube_job *job, const cube_plan *plan);

#endif
