#include "experiment/calibration_model.h"
#include "experiment/key_list.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each protocol is for shorter messages than the one before, so it has no more latency and no more bandwidth.
 * Without that order, a fit on few ranks can give a protocol for medium sizes so little latency that it
 * is fastest at every size on many. */
constexpr size_t SECOND_SETUP = (size_t)CS_COST_COUNT + CS_PROTOCOL_SETUP;
constexpr size_t SECOND_LATENCY = (size_t)CS_COST_COUNT + CS_LATENCY_FACTOR;
constexpr size_t SECOND_EFFICIENCY = (size_t)CS_COST_COUNT + CS_EFFICIENCY_FACTOR;

/* From NCCL's own tuning table. Simple, LL128 and LL take 8.4, 14 and 6.6 µs to launch; 3.4, 1.9 and 0.6 µs
 * for a ring's step within a server, where Simple takes 14 between two; and have 1, 0.92 and 0.5 of the
 * bandwidth. A step is two flights, to a switch and from it, and the overhead, which is taken to be a fifth
 * of it. A server's links are about eight times as fast as its network cards, and a GPU's memory three times
 * as fast again. */
const cs_library_priors cs_nccl_priors = {
    .algorithms = "*/rail-rings,allreduce/rail-trees,*/rail-chains,alltoall/direct,scatter/"
                  "spanning-tree,gather/spanning-tree",
    .protocol_names = {"Simple", "LL128", "LL"},
    .min_level_count = 2,
    .priors =
        {
            [CS_FIT_SETUP] = {8.4e-6, CS_ABSOLUTE, 2},
            [CS_FIT_COPY] = {0.3, CS_FIT_MU, 0.4, 0.5},
            [CS_FIT_OVERHEAD] = {0.67, CS_FIT_FLIGHT, 0.25},
            [CS_FIT_FLIGHT] = {1.275e-6, CS_ABSOLUTE, 0.35},
            {5.2, CS_FIT_FLIGHT, 0.3},
            {1, CS_FIT_FLIGHT + 1, 1},
            {1, CS_FIT_FLIGHT + 2, 1},
            [CS_FIT_MU] = {4e-12, CS_ABSOLUTE, 10},
            {8, CS_FIT_MU, 1.5},
            {1, CS_FIT_MU + 1, 1.5},
            {1, CS_FIT_MU + 2, 1.5},
            [SECOND_SETUP] = {14 / 8.4, CS_FIT_SETUP, 1.3},
            {1.9 / 3.4, CS_ABSOLUTE, 0.5, 1},
            {0.92, CS_ABSOLUTE, 1.3, 0.95},
            {6.6 / 14, SECOND_SETUP, 1.3, 1},
            {0.6 / 1.9, SECOND_LATENCY, 0.5, 1},
            {0.5 / 0.92, SECOND_EFFICIENCY, 1.3, 0.6},
        },
};

/* The algorithms that MPI libraries commonly have, and round figures: a message costs its sender far more
 * than a hop does, and the shorter it is, the less handshaking and the more copying it takes. */
const cs_library_priors cs_mpi_priors = {
    .algorithms = "*/ring,*/bruck,*/binomial,allreduce/recursive-doubling,allreduce/halving-doubling,"
                  "alltoall/pairwise,scatter/spanning-tree,gather/spanning-tree,barrier/dissemination",
    .protocol_names = {"rendezvous", "eager", "short"},
    .min_level_count = 1,
    .priors =
        {
            [CS_FIT_SETUP] = {1, CS_FIT_OVERHEAD, 2},
            [CS_FIT_COPY] = {0.1, CS_FIT_MU, 1.5, 1},
            [CS_FIT_GAMMA] = {0.1, CS_FIT_MU, 2},
            [CS_FIT_OVERHEAD] = {4e-6, CS_ABSOLUTE, 3},
            [CS_FIT_BETA] = {0.03, CS_FIT_OVERHEAD, 1.5},
            [CS_FIT_FLIGHT] = {0.03, CS_FIT_OVERHEAD, 1.5},
            {1, CS_FIT_FLIGHT, 2},
            {1, CS_FIT_FLIGHT + 1, 2},
            {1, CS_FIT_FLIGHT + 2, 2},
            [CS_FIT_MU] = {1e-10, CS_ABSOLUTE, 10},
            {1, CS_FIT_MU, 2},
            {1, CS_FIT_MU + 1, 2},
            {1, CS_FIT_MU + 2, 2},
            [SECOND_SETUP] = {1, CS_FIT_SETUP, 1.3},
            {0.5, CS_ABSOLUTE, 1.3, 1},
            {0.7, CS_ABSOLUTE, 1.3, 1},
            {0.8, SECOND_SETUP, 1.3, 1},
            {0.5, SECOND_LATENCY, 1.3, 1},
            {0.3, SECOND_EFFICIENCY, 1.3, 1},
        },
};

static const struct {
    const char *key;
    size_t parameter;
    bool is_rate;
} cost_keys[] = {
    {"setup", CS_FIT_SETUP}, {"copy_bandwidth", CS_FIT_COPY, true},
    {"gamma", CS_FIT_GAMMA}, {"overhead", CS_FIT_OVERHEAD},
    {"beta", CS_FIT_BETA},   {"flight", CS_FIT_FLIGHT},
    {"mu", CS_FIT_MU},       {"bandwidth", CS_FIT_MU, true},
};

bool cs_is_cost_key(const char *item)
{
    for (size_t i = 0; i < CUBE_COUNT(cost_keys); i++)
        if (cs_get_item_value(item, cost_keys[i].key))
            return true;
    return false;
}

double cs_get_prior_value(const cs_model *model, size_t parameter)
{
    const cs_prior *prior = &model->library->priors[parameter];
    if (prior->reference == CS_ABSOLUTE || prior->typical == 0)
        return prior->typical;
    double reference_value = model->values[prior->reference];
    return prior->typical *
           (reference_value > 0 ? reference_value : cs_get_prior_value(model, prior->reference));
}

static void read_given_costs(cube_scope *scope, cs_model *model, const char *const *arguments)
{
    for (size_t i = 0; i < CUBE_COUNT(cost_keys); i++) {
        const char *text = cs_find_key_value(arguments, cost_keys[i].key);
        if (!text)
            continue;
        cube_number number;
        const char *problem =
            cube_parse_number(text, cost_keys[i].is_rate ? CUBE_BYTES_PER_SECOND : CUBE_SECONDS, &number);
        size_t parameter = cost_keys[i].parameter;
        if (problem || (number.value > 0 && !number.has_unit) || model->is_given[parameter])
            cube_fail(scope, CUBE_REFUSED, "argument: %s=%.80s: %s", cost_keys[i].key, text,
                      problem                      ? problem
                      : model->is_given[parameter] ? "mu says the same; give one"
                                                   : "add a unit, such as us");
        model->values[parameter] = cost_keys[i].is_rate ? 1 / number.value : number.value;
        model->is_given[parameter] = true;
    }
}

cs_model cs_create_model(cube_scope *scope, const cs_library_priors *library, size_t level_count,
                         const char *const *arguments)
{
    const char *algorithms = cs_find_key_value(arguments, "library");
    cs_model model = {library, algorithms ? algorithms : library->algorithms, .protocol_count = 1,
                      .level_count = CUBE_MAX(level_count, library->min_level_count)};
    read_given_costs(scope, &model, arguments);
    for (size_t cost = 0; cost < CS_COST_COUNT; cost++)
        if (!model.is_given[cost] && cs_get_cost_level(cost) < model.level_count)
            model.values[cost] = cs_get_prior_value(&model, cost);
    return model;
}

void cs_add_protocols(cs_model *model)
{
    model->protocol_count = CS_FITTED_PROTOCOLS;
    for (size_t parameter = CS_COST_COUNT; parameter < CS_PARAMETER_COUNT; parameter++)
        model->values[parameter] = cs_get_prior_value(model, parameter);
    for (size_t protocol = 1; model->is_given[CS_FIT_SETUP] && protocol < model->protocol_count; protocol++) {
        size_t setup_parameter = cs_get_protocol_parameter(protocol, CS_PROTOCOL_SETUP);
        model->values[setup_parameter] = model->values[CS_FIT_SETUP];
        model->is_given[setup_parameter] = true;
    }
}

void cs_clamp_parameters(cs_model *model)
{
    for (size_t parameter = 0; parameter < CS_PARAMETER_COUNT; parameter++) {
        const cs_prior *prior = &model->library->priors[parameter];
        if (prior->max_value > 0 && cs_is_free(model, parameter))
            model->values[parameter] = fmin(model->values[parameter], cs_get_prior_value(model, parameter) /
                                                                          prior->typical * prior->max_value);
    }
}

static double get_protocol_factor(const cs_model *model, size_t protocol, size_t field)
{
    return protocol ? model->values[cs_get_protocol_parameter(protocol, field)] : 1;
}

void cs_get_protocol_costs(const cs_model *model, size_t protocol, double costs[CS_COST_COUNT])
{
    double latency = get_protocol_factor(model, protocol, CS_LATENCY_FACTOR);
    double inverse_efficiency = 1 / get_protocol_factor(model, protocol, CS_EFFICIENCY_FACTOR);
    for (size_t cost = 0; cost < CS_COST_COUNT; cost++)
        costs[cost] = model->values[cost] * (cost >= CS_FIT_MU         ? inverse_efficiency
                                             : cost >= CS_FIT_OVERHEAD ? latency
                                                                       : 1);
    if (protocol)
        costs[CS_FIT_SETUP] = model->values[cs_get_protocol_parameter(protocol, CS_PROTOCOL_SETUP)];
}

unsigned cs_get_switched_levels(const cube_entry *run)
{
    const char *topology = cs_find_key_value(run->keys, "topology");
    const char *side = cs_find_key_value(run->keys, "shape");
    if (!topology || cs_find_word("switch product fat-tree dragonfly", topology) < 0)
        return 0;
    unsigned level_mask = 0;
    for (unsigned level = 0; side && level < CS_MAX_LEVELS; level++) {
        level_mask |= (unsigned)(strtoul(side, nullptr, 10) > 1 || !cs_is_same_name(topology, "product"))
                      << level;
        side = strpbrk(side, "xX") ? strpbrk(side, "xX") + 1 : nullptr;
    }
    return level_mask ? level_mask : 1;
}
