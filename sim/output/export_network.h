/* Export of the network as SVG, with one colour per dimension. */
#ifndef CS_EXPORT_NETWORK_H
#define CS_EXPORT_NETWORK_H

#include "output/inspection.h"

/* Reads only the job and the row; `run` need not have been simulated. */
void cs_write_network(cs_inspection *run);

#endif
