/* No links: every message arrives one tick after it is sent. For runs that only follow the data. */
#include "engine/transport_model.h"

typedef struct untimed_transport {
    cs_transport transport;
    cs_event_queue *queue;
} untimed_transport;

static void send_messages(cs_transport *transport, cs_send_request *requests, size_t count)
{
    cs_event_queue *queue = ((untimed_transport *)transport)->queue;
    cs_ticks arrival = cs_check_ticks(queue, queue->now + 1);
    for (cs_send_request *request = requests; request < requests + count; request++) {
        request->arrival = arrival;
        cs_report_send_completion(transport, queue->scope, request->waiting_lane, arrival);
    }
}

static void serve_nothing(cs_transport *)
{
}

static cs_transport *create_transport(const cs_transport_setup *setup)
{
    untimed_transport *self = CUBE_NEW(setup->queue->scope, untimed_transport, 1);
    *self = (untimed_transport){{.send = send_messages, .serve = serve_nothing}, setup->queue};
    return &self->transport;
}

static bool is_untimed(const cs_transport_setup *setup)
{
    return setup->is_untimed;
}

const cs_transport_model cs_transport_untimed = {.applies = is_untimed, .create = create_transport};
