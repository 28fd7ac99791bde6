/* The parser of MSCCL XML. */
#ifndef CS_MSCCL_XML_H
#define CS_MSCCL_XML_H

#include "schedule/msccl_file.h"

/* A cube_reader that makes a cs_msccl. */
const void *cs_read_msccl(cube_scope *scope, cube_text text, uint64_t *digest);

#endif
