/* The logs of the OSU and Intel (IMB) MPI benchmarks. */
#ifndef CS_MPI_LOG_H
#define CS_MPI_LOG_H

#include "formats/log.h"

bool cs_is_mpi_log(const char *text);
void cs_read_mpi_log(cs_log_reader *log);

#endif
