/* The alternate-direction exchange, the one algorithm that Mora and Teruel give in full: in step d, swap
 * all that one holds with the b-1 neighbours of dimension d. In base 2 it is recursive doubling. */
#include "common/forms.h"
#include "common/payloads.h"

static void post_step(const cube_plan *plan, cube_step *step)
{
    const cube_shape *shape = plan->shape;
    uint32_t d = step->index;
    cube_data held = cs_get_subcube_blocks(step, shape, step->rank, d);
    for (cs_peers peer = cs_get_peers(shape, step->rank, d); cs_next_peer(&peer);) {
        cube_send(step, peer.rank, held);
        cube_recv(step, peer.rank, cs_get_subcube_blocks(step, shape, peer.rank, d));
    }
}

static void build_plan(cube_job *, cube_plan *plan)
{
    plan->step = post_step;
    plan->steps = plan->shape->dimensions;
    cube_declare_digit_period(plan, 1);
}

const cube_algorithm cs_total_exchange_partition = {
    .name = "total-exchange/partition",
    .summary = "the paper's alternate-direction exchange",
    .formula = CS_SUBCUBE_STEPS,
    .traits = CUBE_NEEDS_CUBE,
    .plan = build_plan,
    .predict = cs_predict_subcube_steps,
};
