/* The key `phases`: a list of collectives and stretches of computing, and what each waits for. */
#ifndef CS_PHASES_H
#define CS_PHASES_H

#include "config/object_list.h"

void cs_read_phases(cs_object_list_reader *objects);

/* A phase's declaration of a key that phases may set, if its algorithm takes it; else NULL. */
const cube_key *cs_get_phase_declaration(const cube_registry *registry, const cs_phase *phase, size_t key);

/* The value that a phase gives a key, or a rival of it; NULL if there is none. */
const cs_value *cs_get_phase_value(const cube_registry *registry, const cs_phase *phase, size_t key);

#endif
