/* The logs of nccl-tests and rccl-tests. */
#ifndef CS_NCCL_LOG_H
#define CS_NCCL_LOG_H

#include "formats/log.h"

bool cs_is_nccl_log(const char *text);
void cs_read_nccl_log(cs_log_reader *log);

#endif
