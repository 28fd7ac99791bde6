/* The interface of the methods that balance link loads iteratively. */
#ifndef CS_SYNTHESIS_BALANCER_H
#define CS_SYNTHESIS_BALANCER_H

#include "synthesis/candidate.h"
#include "synthesis/view.h"

/* Methods that improve their routes iteratively, as link costs rise with load. */
typedef struct cs_balancer cs_balancer;
struct cs_balancer {
    cube_loads *loads;
    void (*improve)(cs_balancer *self, cube_pricing pricing);
    cs_candidate (*build_candidate)(cs_balancer *self);
};

/* What a balancer is to work on. */
typedef struct cs_balancing_task {
    const cs_connections *connections;
    cs_view *view;
    uint32_t parts;
    cube_range roots;
} cs_balancing_task;

#endif
