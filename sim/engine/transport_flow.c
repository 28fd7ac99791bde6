/* Links that share their bandwidth. A stream's messages from one node to another form a connection, and drain
 * one at a time, each on all its links at once. A connection is a flow of the rate solver and has that flow's
 * id; a link is a resource.
 *
 * Connections and links are created on first use. They are cached until their vertex's table is full, as a
 * pair of nodes usually communicates again. */
#include "engine/transport_flow_progress.h"
#include "engine/transport_model.h"
#include "util/random.h"
#include "util/table.h"

/* The subject of both kinds is a connection. */
enum : uint32_t { START_EVENT = CS_TRANSPORT_EVENT, FINISH_EVENT };

/* The subject of the FINISH_EVENT that serves all shared flows. */
constexpr uint32_t SHARED_TIMER = 0;

typedef struct message {
    uint64_t packets;
    cs_ticks send_time;
    double jitter_factor;
    uint32_t next; /* in its connection; 0 for none */
    uint32_t token;
    uint32_t waiting_lane;
    uint32_t stream;
    cube_rank from, to;
} message;

typedef struct connection {
    uint32_t first, last; /* messages; the first is draining or about to, or 0 */
    cs_ticks startup;     /* the sum of the route's betas */
    cs_ticks gap;         /* their maximum, which separates consecutive messages */
    cs_ticks flight;
    double size_factor;  /* converts its packets to those of protocol 0, in which capacities are counted */
    double share;        /* of a message that crosses the link that is slowest for it */
    uint32_t cost_index; /* of that link, in `drain_costs` */
    uint32_t hops;
    cube_node from, to;
} connection;

/* The state of a connection that only an observer needs. */
typedef struct observed_connection {
    cs_ticks start;
    uint32_t behind; /* see cs_hop */
    uint32_t protocol;
} observed_connection;

typedef struct flow_transport {
    cs_transport transport;
    cs_transport_setup setup;
    cs_cost *drain_costs; /* `setup.costs` without beta and flight */
    CS_SLAB(message) messages;
    cs_flow_tracker tracker;
    connection *connections;       /* indexed by flow */
    observed_connection *observed; /* likewise; null unless hops are observed */
    size_t connection_capacity, observed_capacity;
    cs_table *connections_from; /* for each node, keyed by stream and destination */
    cs_table *links_from;       /* for each vertex, keyed by the far end */
    cs_pool tables;
    CUBE_ARRAY(cs_resource_usage) usages; /* of the connection that is being created */
    cs_ids finished;
    cs_keyed_array unsorted; /* this round's messages by serial, unless `setup.starts_immediately` */
    cs_keyed_array sort_buffer;
    cs_ticks timer; /* the time of the next SHARED_TIMER event */
} flow_transport;

static bool evict_link(void *context, uint64_t resource)
{
    return cs_try_remove_resource(&((flow_transport *)context)->tracker.solver, (uint32_t)resource);
}

static bool evict_connection(void *context, uint64_t id)
{
    flow_transport *self = context;
    if (self->connections[id].first)
        return false;
    cs_remove_flow(&self->tracker.solver, (uint32_t)id);
    return true;
}

/* Adds a key to a table, which evicts what it can before it grows. */
static uint64_t *insert_key(flow_transport *self, cs_table *table, uint64_t key,
                            bool (*evict)(void *, uint64_t))
{
    cube_scope *scope = self->setup.queue->scope;
    if (!cs_table_has_capacity(*table, 1))
        cs_table_prune(scope, &self->tables, table, evict, self);
    return cs_table_at(scope, &self->tables, table, key);
}

CS_INLINE uint32_t get_link_resource(flow_transport *self, const cube_route_link *link)
{
    cs_table *table = &self->links_from[link->from];
    const cs_slot *slot = cs_table_find(&self->tables, *table, link->to);
    if (slot)
        return (uint32_t)slot->value;
    uint64_t *added = insert_key(self, table, link->to, evict_link);
    return (uint32_t)(*added =
                          cs_add_resource(&self->tracker.solver, 1 / self->setup.costs[link->price].real_mu));
}

/* Returns the costs of a route, and lists its resources in `usages`. */
static connection resolve_route(flow_transport *self, cube_node from, cube_node to, uint32_t protocol)
{
    cs_event_queue *queue = self->setup.queue;
    cube_route route = cs_list_route_links(self->setup.network, from, to);
    const cs_cost *costs = cs_get_protocol_costs(&self->setup, protocol);
    connection result = {.hops = route.hops, .from = from, .to = to};
    double max_mu = 0;
    self->usages.count = 0;
    for (const cube_route_link *link = route.links; link < route.links + route.count; link++) {
        const cs_cost *cost = &costs[link->price];
        result.startup = cs_check_ticks(queue, result.startup + (link->sets_beta ? cost->beta : 0));
        result.flight = cs_check_ticks(queue, result.flight + (link->sets_flight ? cost->flight : 0));
        result.gap = cs_max_ticks(result.gap, cost->beta);
        if (link->share * cost->real_mu > max_mu) {
            max_mu = link->share * cost->real_mu;
            result.share = link->share;
            result.size_factor = cost->real_mu / self->setup.costs[link->price].real_mu;
            result.cost_index = (uint32_t)(cost - self->setup.costs);
        }
        if (cost->real_mu > 0) /* otherwise its capacity is infinite */
            *CUBE_APPEND(queue->scope, self->usages) =
                cs_use_resource(&self->tracker.solver, get_link_resource(self, link), link->share);
    }
    cs_count_work(queue, route.count);
    return result;
}

static uint32_t create_connection(flow_transport *self, cube_node from, cube_node to, uint32_t stream)
{
    cube_scope *scope = self->setup.queue->scope;
    uint32_t protocol = self->setup.protocol_of_stream[stream];
    connection created = resolve_route(self, from, to, protocol);
    self->transport.forwarded |= created.hops > 1;
    uint32_t id = cs_add_tracked_flow(&self->tracker, self->usages.at, (uint32_t)self->usages.count);
    if (id >= self->connection_capacity)
        self->connections =
            cube_grow(scope, self->connections, &self->connection_capacity, (size_t)id + 1, sizeof created);
    self->connections[id] = created;
    if (self->tracker.tracks_bottlenecks) {
        self->observed = cube_grow(scope, self->observed, &self->observed_capacity, (size_t)id + 1,
                                   sizeof *self->observed);
        self->observed[id].protocol = protocol;
    }
    *insert_key(self, &self->connections_from[from], cs_pair(stream, to), evict_connection) = id;
    return id;
}

/* `duration` is within the clock's range, so a factor below 1 hides no overflow. */
CS_INLINE cs_ticks apply_jitter(cs_ticks duration, const message *sent)
{
    return sent->jitter_factor == 1 ? duration : cs_round_ticks((double)duration * sent->jitter_factor);
}

CS_INLINE void schedule_start(flow_transport *self, uint32_t id, cs_ticks time, uint32_t behind)
{
    cs_push_event(self->setup.queue, (cs_event){cs_check_ticks(self->setup.queue, time), START_EVENT, id});
    if (self->observed) {
        self->observed[id].start = time;
        self->observed[id].behind = behind;
    }
}

CS_INLINE void enqueue_message(flow_transport *self, uint32_t handle)
{
    const message *sent = &self->messages.at[handle];
    cube_node from = cs_node_of(&self->setup.placement, sent->from);
    cube_node to = cs_node_of(&self->setup.placement, sent->to);
    const cs_slot *slot =
        cs_table_find(&self->tables, self->connections_from[from], cs_pair(sent->stream, to));
    uint32_t id = slot ? (uint32_t)slot->value : create_connection(self, from, to, sent->stream);
    connection *channel = &self->connections[id];
    if (channel->first) {
        self->messages.at[channel->last].next = handle;
    } else {
        channel->first = handle;
        schedule_start(self, id, sent->send_time + apply_jitter(channel->startup, sent), CUBE_NONE);
    }
    channel->last = handle;
    self->transport.hops += channel->hops;
    self->transport.volume += (cube_wide)sent->packets * channel->hops;
}

static void send_messages(cs_transport *transport, cs_send_request *requests, size_t count)
{
    flow_transport *self = (flow_transport *)transport;
    const cs_transport_setup *setup = &self->setup;
    cs_event_queue *queue = setup->queue;
    for (cs_send_request *request = requests; request < requests + count; request++) {
        double factor = setup->jitter_random ? cs_draw_factor(setup->jitter_random, setup->jitter) : 1;
        request->handle = CS_SLAB_ALLOCATE(queue->scope, self->messages);
        request->arrival = CS_UNKNOWN;
        self->messages.at[request->handle] =
            (message){request->packets,      queue->now,      factor,        0,          request->token,
                      request->waiting_lane, request->stream, request->from, request->to};
        if (setup->starts_immediately)
            enqueue_message(self, request->handle);
        else
            *CUBE_APPEND(queue->scope, self->unsorted) = (cs_keyed){request->serial, request->handle};
    }
}

/* A round's messages drain in posting order, whichever was matched first. */
static void enqueue_in_posting_order(flow_transport *self)
{
    cs_sort(self->setup.queue->scope, &self->unsorted, &self->sort_buffer);
    for (size_t i = 0; i < self->unsorted.count; i++)
        enqueue_message(self, (uint32_t)self->unsorted.at[i].value);
    self->unsorted.count = 0;
}

static void report_hops(flow_transport *self, uint32_t id, cs_ticks arrival)
{
    const connection *channel = &self->connections[id];
    const observed_connection *observed = &self->observed[id];
    const message *sent = &self->messages.at[channel->first];
    cube_route route = cs_list_route_links(self->setup.network, channel->from, channel->to);
    for (const cube_route_link *link = route.links; link < route.links + route.count; link++) {
        const cs_slot *resource = cs_table_find(&self->tables, self->links_from[link->from], link->to);
        cs_hop hop = {.from = link->from,
                      .to = link->to,
                      .queued = sent->send_time,
                      .start = observed->start,
                      .finish = self->setup.queue->now,
                      .arrival = arrival,
                      .onward = arrival,
                      .protocol = self->setup.protocols->at[observed->protocol],
                      .share = link->share,
                      .behind = observed->behind,
                      .sets_beta = link->sets_beta,
                      .sets_flight = link->sets_flight,
                      .is_bottleneck = resource && sent->packets &&
                                       resource->value == self->tracker.progress[id].main_bottleneck};
        self->setup.observer->crossed(self->setup.observer, sent->token, &hop);
    }
}

/* A connection's first message has drained. */
CS_INLINE void finish_message(flow_transport *self, uint32_t id)
{
    cs_event_queue *queue = self->setup.queue;
    connection *channel = &self->connections[id];
    const message *drained = &self->messages.at[channel->first];
    cs_ticks arrival = cs_check_ticks(queue, queue->now + channel->flight);
    if (self->observed)
        report_hops(self, id, arrival);
    cs_report_send_completion(&self->transport, queue->scope, drained->waiting_lane, queue->now);
    *CUBE_APPEND(queue->scope, self->transport.arrivals) = (cs_arrival_notice){channel->first, arrival};
    CS_SLAB_FREE(queue->scope, self->messages, channel->first);
    channel->first = drained->next;
    if (!channel->first)
        return;
    const message *next = &self->messages.at[channel->first];
    cs_ticks startup_end = next->send_time + apply_jitter(channel->startup, next);
    cs_ticks gap_end = queue->now + apply_jitter(channel->gap, next);
    schedule_start(self, id, cs_max_ticks(startup_end, gap_end),
                   gap_end > startup_end ? drained->token : CUBE_NONE);
}

CS_INLINE void start_message(flow_transport *self, uint32_t id)
{
    cs_event_queue *queue = self->setup.queue;
    const connection *channel = &self->connections[id];
    const message *sent = &self->messages.at[channel->first];
    if (!sent->packets || channel->share == 0) {
        finish_message(self, id);
        return;
    }
    if (!cs_start_flow(&self->tracker, id,
                       (double)sent->packets * sent->jitter_factor * channel->size_factor))
        return;
    const cs_cost *cost = &self->drain_costs[channel->cost_index];
    double scale = channel->share * sent->jitter_factor;
    cs_ticks duration =
        scale == 1 ? cs_get_duration(cost, sent->packets) : cs_scale_duration(cost, sent->packets, scale);
    self->transport.rounded |= scale != 1;
    cs_ticks finish = self->tracker.progress[id].finish = cs_check_ticks(queue, queue->now + duration);
    cs_push_event(queue, (cs_event){finish, FINISH_EVENT, id});
}

/* Finishes precede starts, so that a flow that starts now can be exclusive. */
static void advance_flows(cs_transport *transport)
{
    flow_transport *self = (flow_transport *)transport;
    cs_event_queue *queue = self->setup.queue;
    cs_ids *due = &queue->due[FINISH_EVENT];
    for (size_t i = 0; i < due->count; i++)
        if (due->at[i] != SHARED_TIMER && cs_try_finish_exclusive(&self->tracker, due->at[i]))
            finish_message(self, due->at[i]);
    due->count = 0;
    if (self->tracker.has_shared)
        cs_finish_shared_flows(&self->tracker, &self->finished);
    for (size_t i = 0; i < self->finished.count; i++)
        finish_message(self, self->finished.at[i]);
    self->finished.count = 0;
    due = &queue->due[START_EVENT];
    for (size_t i = 0; i < due->count; i++)
        start_message(self, due->at[i]);
    cs_count_work(queue, due->count);
    due->count = 0;
}

/* Rates are solved once for an instant, after its last round. */
static void serve_flows(cs_transport *transport)
{
    flow_transport *self = (flow_transport *)transport;
    cs_event_queue *queue = self->setup.queue;
    if (self->unsorted.count)
        enqueue_in_posting_order(self);
    if (!self->tracker.has_shared || cs_has_current_events(queue))
        return;
    transport->rounded = true;
    cs_ticks next_finish = cs_update_finish_times(&self->tracker);
    transport->approximate = self->tracker.is_approximate;
    if (next_finish != CS_UNKNOWN && (self->timer <= queue->now || next_finish < self->timer)) {
        self->timer = next_finish;
        cs_push_event(queue, (cs_event){next_finish, FINISH_EVENT, SHARED_TIMER});
    }
}

static cs_transport *create_transport(const cs_transport_setup *setup)
{
    cube_scope *scope = setup->queue->scope;
    const cs_network *network = setup->network;
    flow_transport *self = CUBE_NEW(scope, flow_transport, 1);
    self->transport = (cs_transport){.advance = advance_flows, .send = send_messages, .serve = serve_flows};
    self->setup = *setup;
    cs_init_flow_tracker(&self->tracker, setup->queue, setup->clock, setup->flow_tolerance,
                         setup->observer && setup->observer->crossed);
    self->connections_from = CUBE_NEW(scope, cs_table, network->graph->nodes);
    self->links_from = CUBE_NEW(scope, cs_table, cube_vertices(network->graph));
    size_t cost_count = setup->protocols->count * network->link_classes.count;
    self->drain_costs = CUBE_NEW(scope, cs_cost, cost_count);
    for (size_t i = 0; i < cost_count; i++) {
        const cs_cost *cost = &setup->costs[i];
        self->drain_costs[i] =
            (cs_cost){.mu = cost->mu, .exact_packets = cost->exact_packets, .real_mu = cost->real_mu};
    }
    return &self->transport;
}

static bool uses_flows(const cs_transport_setup *setup)
{
    return setup->switching == CUBE_FLOW;
}

const cs_transport_model cs_transport_flow = {.applies = uses_flows, .create = create_transport};
