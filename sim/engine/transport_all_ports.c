/* Links that each serve one message at a time, first come, first served. A message's turn is known as soon as
 * it comes to a link, so a link needs no queue, only the time at which it will be free. */
#include "engine/transport_busy_links.h"
#include "engine/transport_queueing.h"

typedef struct all_ports {
    cs_queueing links;
    cs_busy_links busy;
    bool shortest_routes;
} all_ports;

/* Repeats while the transfer reaches its next link in the same instant. */
CS_INLINE void advance_transfer(all_ports *self, uint32_t handle, bool plain)
{
    cs_event_queue *queue = self->links.setup.queue;
    cs_transfer *transfer = &self->links.transfers.at[handle];
    cs_ticks onward = queue->now;
    while (onward == queue->now) {
        cube_node to =
            cs_get_next_vertex(&self->links, transfer->at, transfer->destination, &transfer->route);
        onward = cs_cross_link(&self->links, handle, to,
                               cs_get_link_free_time(&self->busy, transfer->at, to, queue->now), plain);
    }
    if (onward != CS_UNKNOWN)
        cs_push_event(queue, (cs_event){onward, CS_HOP, handle});
}

CS_INLINE void serve_in_order(all_ports *self, const uint32_t *handles, size_t count, bool plain)
{
    constexpr unsigned PREFETCH_DISTANCE = 48;
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count)
            __builtin_prefetch(&self->links.transfers.at[handles[i + PREFETCH_DISTANCE]]);
        advance_transfer(self, handles[i], plain);
    }
}

static void serve_transfers(cs_transport *transport)
{
    constexpr unsigned BATCH_SIZE = 4096;
    all_ports *self = (all_ports *)transport;
    cs_ids *due = &self->links.setup.queue->due[CS_HOP];
    if (due->count > 1)
        cs_sort_transfers(&self->links, due);
    for (size_t first = 0, count = 0; first < due->count; first += count) {
        count = CUBE_MIN(due->count - first, BATCH_SIZE);
        if (self->links.plain)
            serve_in_order(self, due->at + first, count, true);
        else
            serve_in_order(self, due->at + first, count, false);
        cs_count_work(self->links.setup.queue, count);
    }
    due->count = 0;
}

CS_INLINE bool is_one_hop(const all_ports *self, cube_node from, cube_node to, cs_route route)
{
    /* A link that has been used shows that two nodes are neighbours, which spares asking the topology. */
    if (route == CS_OWN_ROUTE && self->busy.vertices[from].to == to + 1 && self->shortest_routes)
        return true;
    cube_node next = cs_get_next_vertex(&self->links, from, to, &route);
    return cs_has_arrived(next, to, route);
}

/* A message to a neighbour needs neither a transfer nor an event. */
CS_INLINE void send_to_neighbour(all_ports *self, cs_send_request *request, cube_node from, cube_node to,
                                 bool plain)
{
    cs_ticks now = self->links.setup.queue->now;
    cs_ticks *free_time = cs_get_link_free_time(&self->busy, from, to, now);
    cs_hop hop = {.from = from, .to = to, .queued = now, .start = cs_max_ticks(now, *free_time)};
    uint32_t protocol = plain ? 0 : self->links.setup.protocol_of_stream[request->stream];
    cs_time_hop(&self->links, &hop, request->packets, 0, protocol, plain);
    *free_time = hop.finish;
    request->arrival = hop.arrival;
    if (!plain)
        cs_report_send_completion(&self->links.transport, self->links.setup.queue->scope,
                                  request->waiting_lane, hop.finish);
    if (!plain && self->links.observed) {
        cs_hop reported = hop; /* so that `hop` can stay in registers */
        reported.protocol = self->links.setup.protocols->at[protocol];
        self->links.setup.observer->crossed(self->links.setup.observer, request->token, &reported);
    }
}

CS_INLINE void send_requests(all_ports *self, cs_send_request *requests, size_t count, bool plain)
{
    cs_queueing *links = &self->links;
    cs_event_queue *queue = links->setup.queue;
    const cs_placement placement = plain ? (cs_placement){} : links->setup.placement;
    /* Unless a forwarded message arrives in this round, only a node's own messages contend for its links. */
    const bool immediate = links->setup.starts_immediately && !queue->due[CS_HOP].count;
    for (cs_send_request *request = requests, *end = requests + count; request != end; request++) {
        cube_node from = cs_node_of(&placement, request->from);
        cube_node to = cs_node_of(&placement, request->to);
        cs_route route = plain ? CS_OWN_ROUTE : cs_get_request_route(links, request, from, to);
        if (immediate && is_one_hop(self, from, to, route)) {
            send_to_neighbour(self, request, from, to, plain);
            continue;
        }
        cs_add_transfer(links, request, route);
        if (immediate)
            advance_transfer(self, request->handle, plain);
        else
            *CUBE_APPEND(queue->scope, queue->due[CS_HOP]) = request->handle;
    }
}

static void send_messages(cs_transport *transport, cs_send_request *requests, size_t count)
{
    all_ports *self = (all_ports *)transport;
    cs_prepare_send(&self->links);
    if (self->links.plain && !self->links.setup.placement.node_of)
        send_requests(self, requests, count, true);
    else
        send_requests(self, requests, count, false);
}

static cs_transport *create_transport(const cs_transport_setup *setup)
{
    all_ports *self = CUBE_NEW(setup->queue->scope, all_ports, 1);
    cs_transport *transport = &self->links.transport;
    cs_init_queueing(&self->links, setup);
    self->busy = cs_make_busy_links(setup->queue->scope, cube_vertices(setup->network->graph));
    self->shortest_routes = !setup->network->graph->long_routes;
    transport->send = send_messages;
    transport->serve = serve_transfers;
    if (!setup->placement.node_of)
        transport->rank_data = CUBE_HINT(self->busy.vertices);
    return transport;
}

const cs_transport_model cs_transport_all_ports = {.create = create_transport};
