/* Nodes that have one outgoing and one incoming transfer at a time, forwarded ones included. */
#include "engine/transport_queueing.h"

typedef struct port {
    cs_ticks output_free_time, input_free_time;
    uint32_t first, last; /* the outgoing queue; 0 if it is empty */
} port;

typedef struct one_port {
    cs_queueing links;
    port *ports;
    uint32_t *next; /* for each transfer, the one behind it in its port's queue */
    size_t next_capacity;
} one_port;

static void enqueue_transfer(one_port *self, uint32_t handle)
{
    cs_event_queue *queue = self->links.setup.queue;
    cube_node node = self->links.transfers.at[handle].at;
    port *own = &self->ports[node];
    self->next[handle] = 0;
    if (own->first)
        self->next[own->last] = handle;
    else if (own->output_free_time > queue->now)
        cs_push_event(queue, (cs_event){own->output_free_time, CS_PORT, node});
    else
        *CUBE_APPEND(queue->scope, queue->due[CS_PORT]) = node;
    own->first = own->first ? own->first : handle;
    own->last = handle;
}

/* Senders are served in the order in which they begin to wait, so reserving the receiver now is fair. */
static void send_queue_head(one_port *self, cube_node node)
{
    cs_event_queue *queue = self->links.setup.queue;
    port *own = &self->ports[node];
    uint32_t handle = own->first;
    cs_transfer *transfer = &self->links.transfers.at[handle];
    own->first = self->next[handle];
    cube_node to = cs_get_next_vertex(&self->links, node, transfer->destination, &transfer->route);
    cs_ticks onward = cs_cross_link(&self->links, handle, to, &self->ports[to].input_free_time, false);
    if (onward != CS_UNKNOWN)
        cs_push_event(queue, (cs_event){onward, CS_HOP, handle});
    own->output_free_time = self->ports[to].input_free_time;
    if (own->first)
        cs_push_event(queue, (cs_event){own->output_free_time, CS_PORT, node});
}

static void serve_transfers(cs_transport *transport)
{
    one_port *self = (one_port *)transport;
    cs_event_queue *queue = self->links.setup.queue;
    cs_ids *incoming = &queue->due[CS_HOP];
    cs_ids *senders = &queue->due[CS_PORT];
    self->next = cube_grow(queue->scope, self->next, &self->next_capacity, self->links.transfers.capacity,
                           sizeof *self->next);
    cs_sort_transfers(&self->links, incoming);
    for (size_t i = 0; i < incoming->count; i++)
        enqueue_transfer(self, incoming->at[i]);
    cs_sort_ids(&self->links.sorter, senders, cube_vertices(self->links.setup.network->graph));
    for (size_t i = 0; i < senders->count; i++) {
        send_queue_head(self, senders->at[i]);
        cs_count_work(queue, 1);
    }
    incoming->count = senders->count = 0;
}

static void send_messages(cs_transport *transport, cs_send_request *requests, size_t count)
{
    cs_queueing *links = (cs_queueing *)transport;
    cs_event_queue *queue = links->setup.queue;
    cs_prepare_send(links);
    for (cs_send_request *request = requests; request < requests + count; request++) {
        cube_node from = cs_node_of(&links->setup.placement, request->from);
        cube_node to = cs_node_of(&links->setup.placement, request->to);
        cs_add_transfer(links, request, cs_get_request_route(links, request, from, to));
        *CUBE_APPEND(queue->scope, queue->due[CS_HOP]) = request->handle;
    }
}

static cs_transport *create_transport(const cs_transport_setup *setup)
{
    one_port *self = CUBE_NEW(setup->queue->scope, one_port, 1);
    cs_init_queueing(&self->links, setup);
    self->ports = CUBE_NEW(setup->queue->scope, port, cube_vertices(setup->network->graph));
    self->links.transport.send = send_messages;
    self->links.transport.serve = serve_transfers;
    return &self->links.transport;
}

static bool has_one_port(const cs_transport_setup *setup)
{
    return setup->one_port;
}

const cs_transport_model cs_transport_one_port = {.applies = has_one_port, .create = create_transport};
