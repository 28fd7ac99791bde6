/* A scenario: all that one point asks for, typed and immutable. Whatever runs it reads no parameter. */
#ifndef CS_SCENARIO_H
#define CS_SCENARIO_H

#include "platform/platform.h"
#include "workload/task_graph.h"

/* The communication library's costs and rules. */
typedef struct cs_software {
    cube_send_mode send_mode;
    uint64_t buffered_below; /* sends shorter than this are complete at once */
    cube_number gamma, overhead;
    cube_number copy_time;        /* for a byte of a rank's own share of a collective; may be 0 */
    const cs_protocol *protocols; /* those that a task may use; none for the platform's own costs */
    size_t protocol_count;
    bool overrides_protocol_setups; /* by the run's own */
    bool has_library;               /* which limits the segments of a pipeline */
} cs_software;

/* In the order of the key's choices. */
typedef enum cs_verification : uint8_t { CS_VERIFY_AUTO, CS_VERIFY_ALWAYS, CS_VERIFY_NEVER } cs_verification;
typedef enum cs_symmetry_policy : uint8_t {
    CS_SYMMETRY_AUTO,
    CS_SYMMETRY_ALWAYS,
    CS_SYMMETRY_NEVER
} cs_symmetry_policy;

/* Under CS_VERIFY_AUTO, a larger run is checked only if its data is small enough. */
constexpr cube_rank CS_MAX_ALWAYS_CHECKED_RANKS = 1024;

typedef struct cs_scenario {
    cube_point *point; /* that it was resolved from */
    cs_platform platform;
    cs_network *first_network; /* as the first repeat draws it, before any link fails at random */
    cs_allocation allocation;
    bool has_shared_placement; /* it stands for one of several tasks, so no algorithm chooses the placement */
    bool ignores_late_ranks;   /* it times one of several task instances, whose choice must suit them all */
    cs_software software;
    cs_task_graph tasks;

    const char *key_with_unit; /* NULL if times are in the user's own unit; else they are in seconds */
    uint64_t seed, repeat_count;
    cs_verification verification;
    cs_symmetry_policy symmetry_policy;
} cs_scenario;

/* Why a point cannot run, where that is to be expected and says nothing against the user's input. */
typedef enum cs_rejection_kind : uint8_t {
    CS_NOT_REJECTED,
    CS_EXCEEDS_PORT_LIMITS,
    CS_NOT_APPLICABLE, /* the algorithm cannot do this job */
    CS_NEEDS_RADIX     /* nor can it, but a radix would give its ranks a cube */
} cs_rejection_kind;

typedef struct [[nodiscard]] cs_rejection {
    cs_rejection_kind kind;
    const char *reason;
    cube_rank communicator_size; /* for CS_NEEDS_RADIX */
} cs_rejection;

/* The seed for what is drawn anew in each repeat. */
static inline uint64_t cs_get_repeat_seed(const cs_scenario *scenario, uint64_t repeat)
{
    return scenario->seed + cs_mix(repeat);
}

/* Whether another repeat has other failures, routes or placement. */
static inline bool cs_is_scenario_random(const cs_scenario *scenario)
{
    return cs_is_platform_random(&scenario->platform) || scenario->allocation.policy == CS_RANDOM_PLACEMENT;
}

#endif
