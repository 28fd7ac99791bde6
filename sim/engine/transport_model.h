/* What a link model implements. To add one, define `const cs_transport_model cs_transport_NAME` in
 * transport_NAME.c, and add it to CS_TRANSPORT_MODELS in transport_factory.c.
 *
 * Its events have the kinds from CS_TRANSPORT_EVENT on. Every time that it computes must pass through
 * cs_check_ticks before it is scheduled or reported. */
#ifndef CS_TRANSPORT_MODEL_H
#define CS_TRANSPORT_MODEL_H

#include "engine/observer.h"
#include "engine/protocols.h"
#include "engine/transport.h"
#include "platform/placement.h"
#include "platform/route.h"
#include "util/random.h"

/* All that this points to outlives the transport. */
typedef struct cs_transport_setup {
    cs_event_queue *queue;
    const cs_clock *clock;
    cs_observer *observer; /* may be null */
    cs_network *network;
    cs_placement placement;
    cube_switching switching;
    double flow_tolerance;
    bool one_port, is_untimed;
    const cs_protocol_set *protocols;
    const uint8_t *protocol_of_stream; /* indices into `protocols` */
    const cs_cost *costs;              /* see cs_get_protocol_costs */
    cs_random *jitter_random;          /* null without jitter */
    double jitter;
    uint64_t seed; /* for routes that are random for each message */
    /* A message may start on its first link within `send`: each rank's requests are in posting order, and no
     * hop has zero duration. */
    bool starts_immediately;
} cs_transport_setup;

typedef struct cs_transport_model {
    bool (*applies)(const cs_transport_setup *setup); /* null: to every run that no earlier model takes */
    cs_transport *(*create)(const cs_transport_setup *setup); /* in the queue's scope */
} cs_transport_model;

/* The costs of the protocol with that index, indexed by link class. */
static inline const cs_cost *cs_get_protocol_costs(const cs_transport_setup *setup, uint32_t protocol)
{
    return setup->costs + protocol * setup->network->link_classes.count;
}

#endif
