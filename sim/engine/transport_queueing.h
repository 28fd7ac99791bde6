/* What the transports with queueing links share: messages that go hop by hop, and hold each link whole. */
#ifndef CS_TRANSPORT_QUEUEING_H
#define CS_TRANSPORT_QUEUEING_H

#include "engine/event_order.h"
#include "engine/transport_model.h"
#include "util/random.h"

enum : uint32_t {
    CS_HOP = CS_TRANSPORT_EVENT, /* a transfer reaches its next link */
    CS_PORT                      /* a node's output port is free */
};

/* A message in flight. Routed runs are memory-bound, so this is half a cache line. */
typedef struct cs_transfer {
    uint64_t order; /* see cs_make_order_key */
    uint64_t packets;
    cube_node at, destination;
    cs_route route;
    uint32_t token;
} cs_transfer;

/* The rest of a transfer, which only cut-through, observers, several protocols and awaited sends need. */
typedef struct cs_transfer_detail {
    cs_ticks queued; /* when it came to the link ahead */
    cs_ticks tail;   /* when all of it is at the vertex `at` */
    uint32_t protocol;
    uint32_t waiting_lane; /* see cs_send_request; CUBE_NONE after the first hop */
} cs_transfer_detail;

typedef struct cs_queueing {
    cs_transport transport;
    cs_transport_setup setup;
    bool has_own_routes, has_link_classes;
    bool plain;                     /* the topology's routes and one link class, without jitter or details */
    bool has_details;               /* `details` is in use */
    bool observed;                  /* an observer needs the hops */
    CS_SLAB(cs_transfer) transfers; /* by handle */
    cs_transfer_detail *details;    /* indexed by handle */
    size_t detail_capacity;
    bool shuffled; /* the handles no longer rise with the transfers' `order` */
    cs_sorter sorter;
} cs_queueing;

void cs_init_queueing(cs_queueing *self, const cs_transport_setup *setup);

/* Gives every transfer a cs_transfer_detail from now on. */
void cs_enable_details(cs_queueing *self);

/* Begins a call of `send`. */
CS_INLINE void cs_prepare_send(cs_queueing *self)
{
    if (CS_RARELY(self->transport.has_waiting_lanes) && !self->has_details)
        cs_enable_details(self);
}

/* Creates a transfer at a request's sender, and sets the request's handle. */
void cs_add_transfer(cs_queueing *self, cs_send_request *request, cs_route route);

/* For a transfer whose last hop has been timed. */
void cs_end_transfer(cs_queueing *self, uint32_t handle, cs_ticks arrival);

/* Sorts the transfers that reach a link in this round by origin and posting order. */
void cs_sort_transfers(cs_queueing *self, cs_ids *handles);

CS_INLINE cs_route cs_get_request_route(const cs_queueing *self, const cs_send_request *request,
                                        cube_node from, cube_node to)
{
    return self->has_own_routes
               ? CS_OWN_ROUTE
               : cs_start_route(self->setup.network, from, to, self->setup.seed + cs_mix(request->serial));
}

CS_INLINE cube_node cs_get_next_vertex(const cs_queueing *self, cube_node at, cube_node destination,
                                       cs_route *route)
{
    cs_network *network = self->setup.network;
    cube_node next = cs_next_hop(network, at, destination, route);
    if (CS_RARELY(next >= cube_vertices(network->graph) || next == at))
        cs_fail_invalid_route(network, at, destination);
    return next;
}

/* The functions that take `plain` are compiled twice, which is worth a tenth of a run. */

/* Computes a hop's finish and arrival from its start, and counts it. Returns its start-up time. */
CS_INLINE cs_ticks cs_time_hop(cs_queueing *self, cs_hop *hop, uint64_t packets, cs_ticks tail,
                               uint32_t protocol, bool plain)
{
    const cs_transport_setup *setup = &self->setup;
    const cs_cost *cost =
        plain ? setup->costs
              : cs_get_protocol_costs(setup, protocol) +
                    (self->has_link_classes ? cs_get_link_class(setup->network, hop->from, hop->to) : 0);
    cs_ticks startup = cost->beta;
    cs_ticks duration = cs_get_duration(cost, packets);
    if (!plain && setup->jitter_random) {
        double factor = cs_draw_factor(setup->jitter_random, setup->jitter);
        startup = cs_scale_duration(cost, 0, factor);
        duration = cs_scale_duration(cost, packets, factor);
    }
    hop->finish = cs_max_ticks(hop->start + duration, tail);
    hop->onward = hop->arrival = cs_check_ticks(setup->queue, hop->finish + cost->flight);
    self->transport.hops++;
    self->transport.volume += packets;
    return startup;
}

/* Moves a transfer to the vertex `to`, over a link or into a port that is free at `*free_time`, and updates
 * that time. Returns when it reaches its next link; CS_UNKNOWN if it has arrived. */
CS_INLINE cs_ticks cs_cross_link(cs_queueing *self, uint32_t handle, cube_node to, cs_ticks *free_time,
                                 bool plain)
{
    cs_transfer *transfer = &self->transfers.at[handle];
    cs_transfer_detail *detail = !plain && self->has_details ? &self->details[handle] : nullptr;
    cs_hop hop = {.from = transfer->at, .to = to, .start = cs_max_ticks(self->setup.queue->now, *free_time)};
    cs_ticks startup = cs_time_hop(self, &hop, transfer->packets, detail ? detail->tail : 0,
                                   detail ? detail->protocol : 0, plain);
    bool last = cs_has_arrived(to, transfer->destination, transfer->route);
    *free_time = hop.finish;
    transfer->at = to;
    if (detail) {
        if (self->setup.switching == CUBE_CUT_THROUGH && !last)
            hop.onward = hop.start + startup + (hop.arrival - hop.finish);
        if (self->observed) {
            cs_hop reported = hop;
            reported.queued = detail->queued;
            reported.protocol = self->setup.protocols->at[detail->protocol];
            self->setup.observer->crossed(self->setup.observer, transfer->token, &reported);
        }
        cs_report_send_completion(&self->transport, self->setup.queue->scope, detail->waiting_lane,
                                  hop.finish);
        *detail = (cs_transfer_detail){hop.onward, hop.arrival, detail->protocol, CUBE_NONE};
    }
    if (last)
        cs_end_transfer(self, handle, hop.arrival);
    else
        self->transport.forwarded = true;
    return last ? CS_UNKNOWN : hop.onward;
}

#endif
