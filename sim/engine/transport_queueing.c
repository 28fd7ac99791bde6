#include "engine/transport_queueing.h"

void cs_init_queueing(cs_queueing *self, const cs_transport_setup *setup)
{
    self->setup = *setup;
    self->has_own_routes = cs_uses_own_routes(setup->network);
    self->has_link_classes = setup->network->link_classes.count > 1;
    self->observed = setup->observer && setup->observer->crossed;
    self->has_details = self->observed || setup->switching == CUBE_CUT_THROUGH || setup->protocols->count > 1;
    self->plain =
        self->has_own_routes && !self->has_link_classes && !setup->jitter_random && !self->has_details;
    self->sorter.scope = setup->queue->scope;
}

void cs_enable_details(cs_queueing *self)
{
    self->has_details = true;
    self->plain = false;
    self->details = cube_grow(self->setup.queue->scope, nullptr, &self->detail_capacity,
                              self->transfers.capacity, sizeof *self->details);
    for (size_t handle = 1; handle <= self->transfers.count; handle++)
        self->details[handle] = (cs_transfer_detail){.waiting_lane = CUBE_NONE};
}

void cs_add_transfer(cs_queueing *self, cs_send_request *request, cs_route route)
{
    const cs_transport_setup *setup = &self->setup;
    cube_scope *scope = setup->queue->scope;
    cube_node from = cs_node_of(&setup->placement, request->from);
    uint64_t order = cs_make_order_key(from, request->serial);
    if (self->transfers.unused.count ==
        self->transfers.count) { /* none is in flight, so handles restart from 1 */
        self->transfers.unused.count = self->transfers.count = 0;
        self->shuffled = false;
    } else if (!self->shuffled) {
        self->shuffled =
            self->transfers.unused.count || order < self->transfers.at[self->transfers.count].order;
    }
    uint32_t handle = request->handle = CS_SLAB_ALLOCATE(scope, self->transfers);
    request->arrival = CS_UNKNOWN;
    self->transfers.at[handle] = (cs_transfer){
        order, request->packets, from, cs_node_of(&setup->placement, request->to), route, request->token};
    if (self->has_details) {
        self->details = cube_grow(scope, self->details, &self->detail_capacity, self->transfers.capacity,
                                  sizeof *self->details);
        self->details[handle] =
            (cs_transfer_detail){setup->queue->now, setup->queue->now,
                                 setup->protocol_of_stream[request->stream], request->waiting_lane};
    }
}

void cs_end_transfer(cs_queueing *self, uint32_t handle, cs_ticks arrival)
{
    cube_scope *scope = self->setup.queue->scope;
    *CUBE_APPEND(scope, self->transport.arrivals) = (cs_arrival_notice){handle, arrival};
    CS_SLAB_FREE(scope, self->transfers, handle);
}

static uint64_t get_order_key(const void *transfers, uint32_t handle)
{
    return ((const cs_transfer *)transfers)[handle].order;
}

void cs_sort_transfers(cs_queueing *self, cs_ids *handles)
{
    if (self->shuffled)
        cs_sort_ids_by_key(&self->sorter, handles, get_order_key, self->transfers.at);
    else /* which spares reading them */
        cs_sort_ids(&self->sorter, handles, (uint32_t)self->transfers.count);
}
