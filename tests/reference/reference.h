/* A second engine, as simple as can be, and random programs to run on it. It follows the manual's model,
 * looks at everything at every event, and shares no code with the real engine. */
#ifndef TESTS_REFERENCE_H
#define TESTS_REFERENCE_H

#include "network.h"

#include <cubesim/cubesim.h>

enum { MAX_LANES = 3, STEPS = 5, MAX_OPS = 512 };

/* A protocol with whole factors: `slowdown` is the reciprocal of its efficiency. */
typedef struct script_protocol {
    int latency, slowdown;
} script_protocol;

typedef struct script_model {
    reference_network network;
    cube_switching switching; /* links that queue need a beta of at least 1 */
    bool spread, one_port;
    int gamma, overhead, setup, late[MAX_NODES];
    int eager_limit; /* the longest buffered message */
    bool ready, one_sided, any_source, any_tag;
    unsigned lanes;
    uint32_t stream_count, stream_of_lane[MAX_LANES];
    script_protocol protocols[MAX_LANES]; /* indexed by stream */
} script_model;

typedef struct script_op {
    cube_op_kind kind; /* a send, a receive of either kind, or a wait */
    unsigned node, lane, step;
    unsigned peer, tag, packets;
} script_op;

/* What every node does. */
typedef struct script {
    int compute[MAX_NODES][MAX_LANES][STEPS];
    bool waits_for_sends[MAX_NODES][MAX_LANES][STEPS];
    script_op ops[MAX_OPS];
    unsigned count;
} script;

typedef struct reference_result {
    const char *status;
    double time;
    unsigned hops;
    double latencies;                                    /* summed over the messages */
    double step_starts[MAX_NODES][MAX_LANES][STEPS + 1]; /* each step; the last is the lane's end */
} reference_result;

void run_reference(const script_model *model, const script *program, reference_result *out);

/* These use the draws of support.h. */
void draw_model(script_model *model, bool flow);
void draw_send_waits(const script_model *model, script *program);
void draw_streams(script_model *model);
void draw_script(const script_model *model, script *program);

/* Adds messages whose receives node 1 all posts in its first step, and which are sent a step later. */
enum { BURST = 80 };
void add_burst(const script_model *model, script *program);

#endif
