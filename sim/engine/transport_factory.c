#include "engine/transport_factory.h"

/* A run uses the first model that applies to it. */
#define CS_TRANSPORT_MODELS(X)                                                                               \
    X(cs_transport_untimed) X(cs_transport_flow) X(cs_transport_one_port) X(cs_transport_all_ports)

#define DECLARE_MODEL(name) extern const cs_transport_model name;
CS_TRANSPORT_MODELS(DECLARE_MODEL)

#define LIST_MODEL(name) &(name),
static const cs_transport_model *const models[] = {CS_TRANSPORT_MODELS(LIST_MODEL)};

cs_transport *cs_create_transport(const cs_transport_setup *setup)
{
    for (size_t i = 0; i < CUBE_COUNT(models); i++)
        if (!models[i]->applies || models[i]->applies(setup))
            return models[i]->create(setup);
    cube_fail(setup->queue->scope, CUBE_ERROR, "no link model applies to switching %d",
              (int)setup->switching);
}
