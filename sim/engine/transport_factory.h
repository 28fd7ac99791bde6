/* Selects a run's link model. */
#ifndef CS_TRANSPORT_FACTORY_H
#define CS_TRANSPORT_FACTORY_H

#include "engine/transport_model.h"

/* Creates a transport of the first model that applies to `setup`. */
cs_transport *cs_create_transport(const cs_transport_setup *setup);

#endif
