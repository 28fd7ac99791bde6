#include "platform/link_costs.h"
#include "util/number.h"

cube_costs cs_apply_protocol(cube_costs costs, const cs_protocol *protocol)
{
    if (costs.has_beta)
        costs.beta = cs_product(costs.beta, protocol->latency);
    if (costs.has_flight)
        costs.flight = cs_product(costs.flight, protocol->latency);
    if (costs.has_mu)
        costs.mu = cs_product(costs.mu, cs_reciprocal(protocol->efficiency));
    return costs;
}
