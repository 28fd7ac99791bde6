/* NetPIPE's screen output and result files. */
#ifndef CS_NETPIPE_LOG_H
#define CS_NETPIPE_LOG_H

#include "formats/log.h"
#include "formats/table.h"

bool cs_is_netpipe_screen(const char *text);
void cs_read_netpipe_screen(cs_log_reader *reader);

/* Adds the table's current row. False if it is not a row of a NetPIPE result file. */
bool cs_read_netpipe_row(cs_log_reader *reader, const cs_table_reader *table);

#endif
