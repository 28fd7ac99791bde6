#include "platform/forwarding.h"

cs_route cs_start_route(cs_network *network, cube_node from, cube_node to, uint64_t draw)
{
    cs_route_request request = {.from = from, .to = to, .is_per_message = true, .draw = draw};
    return cs_get_single_path_router(network)->start_route(network, &request);
}
