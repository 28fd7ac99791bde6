/* Choosing the reader for a file of measurements. */
#include "formats/log_file.h"
#include "formats/measured_table.h"
#include "formats/mpi_log.h"
#include "formats/nccl_log.h"
#include "formats/netpipe_log.h"
#include "util/file.h"

constexpr size_t MAX_LOG_SIZE = (size_t)64 << 20;

cs_benchmark_log cs_read_benchmark_log(cube_scope *scope, const char *path, const cube_registry *registry)
{
    cube_text text = cs_read_text_file(scope, path, MAX_LOG_SIZE);
    cs_clean_log(text.bytes);
    cs_log_reader reader = {{scope, path, text.bytes}};
    bool has_mpi_log = cs_is_mpi_log(text.bytes);
    bool has_nccl_log = cs_is_nccl_log(text.bytes);
    if (has_mpi_log && has_nccl_log)
        cube_fail(scope, CUBE_REFUSED,
                  "%s: this has the output of both nccl-tests and an MPI benchmark; split it into two files",
                  path);
    if (has_mpi_log)
        cs_read_mpi_log(&reader);
    else if (has_nccl_log)
        cs_read_nccl_log(&reader);
    else if (cs_is_netpipe_screen(text.bytes))
        cs_read_netpipe_screen(&reader);
    else
        cs_read_measured_table(&reader, registry);
    const cs_benchmark_log *log = &reader.result;
    if (!log->measurements.count && log->skipped_benchmarks)
        cube_fail(scope, CUBE_REFUSED,
                  "%s: this is a log of %s, not of a ping-pong or of a collective that can be simulated",
                  path, log->skipped_benchmarks);
    if (!log->measurements.count)
        cube_fail(scope, CUBE_REFUSED, "%s: there are no measurements in it", path);
    return *log;
}
