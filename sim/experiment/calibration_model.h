/* The parameters that a fit estimates, and their priors. */
#ifndef CS_CALIBRATION_MODEL_H
#define CS_CALIBRATION_MODEL_H

#include <cubesim/machine.h>

constexpr size_t CS_MAX_LEVELS = 4;
constexpr size_t CS_FITTED_PROTOCOLS = 3;

/* Times, and times for a byte. Each of the network's lowest dimensions, or levels, has its own links. */
enum cs_fit_cost : uint8_t {
    CS_FIT_SETUP,
    CS_FIT_COPY,
    CS_FIT_GAMMA,
    CS_FIT_OVERHEAD,
    CS_FIT_BETA,
    CS_FIT_FLIGHT,
    CS_FIT_MU = CS_FIT_FLIGHT + CS_MAX_LEVELS,
    CS_COST_COUNT = CS_FIT_MU + CS_MAX_LEVELS
};

/* Protocol 0 has those costs. Each further one has these parameters. */
enum cs_protocol_field : uint8_t {
    CS_PROTOCOL_SETUP,
    CS_LATENCY_FACTOR,
    CS_EFFICIENCY_FACTOR,
    CS_PROTOCOL_FIELD_COUNT
};

constexpr size_t CS_PARAMETER_COUNT = CS_COST_COUNT + (CS_FITTED_PROTOCOLS - 1) * CS_PROTOCOL_FIELD_COUNT;
constexpr size_t CS_ABSOLUTE = CS_PARAMETER_COUNT;

static inline size_t cs_get_protocol_parameter(size_t protocol, size_t field)
{
    return CS_COST_COUNT + (protocol - 1) * CS_PROTOCOL_FIELD_COUNT + field;
}

static inline size_t cs_get_cost_level(size_t cost)
{
    return cost >= CS_FIT_FLIGHT ? (cost - CS_FIT_FLIGHT) % CS_MAX_LEVELS : 0;
}

/* A parameter is typically `typical` times the parameter `reference`, or `typical` itself if that is
 * CS_ABSOLUTE. `log_deviation` is the standard deviation of the logarithm. A `typical` of 0 omits the cost.
 */
typedef struct cs_prior {
    double typical;
    size_t reference;
    double log_deviation;
    double max_value; /* an upper bound, on the scale of `typical`; 0 for none */
} cs_prior;

/* A kind of communication library. */
typedef struct cs_library_priors {
    const char *algorithms; /* as the key `library` takes them */
    const char *protocol_names[CS_FITTED_PROTOCOLS];
    size_t min_level_count;
    cs_prior priors[CS_PARAMETER_COUNT];
} cs_library_priors;

extern const cs_library_priors cs_nccl_priors, cs_mpi_priors;

typedef struct cs_model {
    const cs_library_priors *library;
    const char *algorithms, *switching;
    size_t level_count, protocol_count;
    double values[CS_PARAMETER_COUNT]; /* 0 for a cost that is omitted */
    bool is_given[CS_PARAMETER_COUNT];
    bool is_undetermined[CS_PARAMETER_COUNT];
} cs_model;

/* Whether a "key=value" gives a cost that a fit would otherwise estimate. */
bool cs_is_cost_key(const char *item);

/* A model of one protocol, with the costs that `arguments` give and typical values for the others. */
cs_model cs_create_model(cube_scope *scope, const cs_library_priors *library, size_t level_count,
                         const char *const *arguments);
void cs_add_protocols(cs_model *model);

static inline bool cs_is_free(const cs_model *model, size_t parameter)
{
    return model->values[parameter] > 0 && !model->is_given[parameter];
}

/* The median of a parameter's prior, given the others' values. */
double cs_get_prior_value(const cs_model *model, size_t parameter);

/* Lowers the free parameters that exceed their priors' upper bounds. */
void cs_clamp_parameters(cs_model *model);

/* The costs of a run that takes this protocol. */
void cs_get_protocol_costs(const cs_model *model, size_t protocol, double costs[CS_COST_COUNT]);

/* A bit for each level whose links the run's network has; 0 for a network without switches. */
unsigned cs_get_switched_levels(const cube_entry *run);

#endif
