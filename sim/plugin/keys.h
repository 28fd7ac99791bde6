/* The keys that the library defines, in the order of their columns. */
#ifndef CS_KEYS_H
#define CS_KEYS_H

#include <cubesim/key.h>

/* A key's number in a registry. Plug-ins' keys follow these. */
enum {
    CS_TITLE,
    CS_LABEL,
    CS_TOPOLOGY,
    CS_ENDPOINTS,
    CS_NODES,
    CS_RANKS,
    CS_MAX_DEGREE,
    CS_MAX_PORTS,
    CS_ALGORITHM,
    CS_SCHEDULE,
    CS_PHASES,
    CS_LAYOUT,
    CS_SIZE,
    CS_TOTAL_SIZE,
    CS_BETA,
    CS_MU,
    CS_BANDWIDTH,
    CS_NODE_BANDWIDTH,
    CS_TOTAL_BANDWIDTH,
    CS_FLIGHT,
    CS_GAMMA,
    CS_OVERHEAD,
    CS_SETUP,
    CS_COPY_BANDWIDTH,
    CS_LIBRARY,
    CS_PROTOCOLS,
    CS_PROTOCOL,
    CS_LATE,
    CS_PORTS,
    CS_SWITCHING,
    CS_FLOW_TOLERANCE,
    CS_ROUTING,
    CS_SEND_MODE,
    CS_EAGER_LIMIT,
    CS_LINKS,
    CS_FAILED_LINKS,
    CS_DOWN,
    CS_FAILED_NODES,
    CS_PLACEMENT,
    CS_JITTER,
    CS_REPEATS,
    CS_SEED,
    CS_SYMMETRY,
    CS_VERIFY,
    CS_EXPECT,
    CS_ROOT, /* from here on, only some algorithms take them */
    CS_WINDOW,
    CS_ALONG,
    CS_RADIX,
    CS_DISTANCE,
    CS_OP,
    CS_VALUES,
    CS_CORE_KEYS,
    CS_MAX_KEYS = 224
};

extern const cube_key cs_core_keys[CS_CORE_KEYS];

/* Whether a key is a source of tasks, as `phases` is: it stands instead of `algorithm`, and names none
 * itself. */
bool cs_is_task_source(size_t key);

#endif
