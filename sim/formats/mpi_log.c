/* A title names each benchmark, and a header its columns; times are in microseconds. Lines that do not match
 * the header are other programs' output. A pasted log may have lost its # marks. */
#include "formats/mpi_log.h"
#include "util/fields.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

typedef enum size_kind : uint8_t {
    NO_SIZE,
    BLOCK_SIZE,
    /* These are reported as total_size. OSU prints the whole buffer, and IMB one rank's block. */
    SCATTERED_SIZE,
    SCATTERED_SIZE_SINCE_2019 /* IMB printed the whole buffer until its release 2018 */
} size_kind;

static const struct benchmark {
    const char *imb_title, *osu_title;
    const char *collective; /* null for a ping-pong */
    size_kind size_kind;
} benchmarks[] = {
    {"PingPong", "Latency Test", nullptr, BLOCK_SIZE},
    {"Multi-PingPong", "Multi Latency Test", nullptr, BLOCK_SIZE},
    {"Allreduce", "Allreduce Latency", "allreduce", BLOCK_SIZE},
    {"Allgather", "Allgather Latency", "allgather", BLOCK_SIZE},
    {"Alltoall", "All-to-All Personalized", "alltoall", BLOCK_SIZE},
    {"Bcast", "Broadcast Latency", "broadcast", BLOCK_SIZE},
    {"Reduce", "Reduce Latency", "reduce", BLOCK_SIZE},
    {"Reduce_scatter", "Reduce_scatter Latency", "reduce-scatter", SCATTERED_SIZE_SINCE_2019},
    {"Reduce_scatter_block", "Reduce_scatter_block Latency", "reduce-scatter", SCATTERED_SIZE},
    {"Scatter", "Scatter Latency", "scatter", BLOCK_SIZE},
    {"Gather", "Gather Latency", "gather", BLOCK_SIZE},
    {"Barrier", "Barrier Latency", "barrier", NO_SIZE},
};

constexpr size_t NO_COLUMN = SIZE_MAX;

typedef struct column_indices {
    size_t count; /* 0 until a header has been read */
    size_t size, time, defects;
    bool is_time_mean; /* over the ranks */
} column_indices;

typedef struct mpi_reader {
    cs_log_reader *log;
    bool is_imb_2018;                  /* or older */
    const struct benchmark *benchmark; /* null outside one that can be simulated */
    bool is_osu;
    uint32_t rank_count;
    column_indices columns;
    bool has_decimals; /* some time has had two or more */
} mpi_reader;

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* OSU's title starts with the library, as in "MPI-CUDA Latency Test v7.3"; "MPI_Put" is a one-sided test. */
static void start_benchmark(mpi_reader *self, const char *title, bool is_osu)
{
    cs_benchmark_log *result = &self->log->result;
    const char *name = cs_copy_trimmed(self->log->lines.scope, title, strlen(title));
    const char *test = name + strcspn(name, " ");
    test += strspn(test, " ");
    *self = (mpi_reader){self->log, self->is_imb_2018, .is_osu = is_osu};
    for (const struct benchmark *known = benchmarks; known < benchmarks + CUBE_COUNT(benchmarks); known++)
        if (is_osu ? !starts_with(name, "MPI_") && starts_with(test, known->osu_title)
                   : strcmp(name, known->imb_title) == 0)
            self->benchmark = known;
    if (!self->benchmark) {
        cs_skip_benchmark(self->log, name);
        return;
    }
    bool is_collective = self->benchmark->collective != nullptr;
    if (!is_collective || !result->benchmark)
        result->benchmark = is_osu ? "OSU latency" : is_collective ? "Intel IMB" : "Intel IMB PingPong";
    bool is_nccl = is_osu && (starts_with(name, "NCCL") || starts_with(name, "RCCL"));
    result->is_nccl |= is_nccl;
    result->is_mpi |= !is_nccl;
    /* The columns that each prints without options, in case the header was not saved. */
    if (is_osu)
        self->columns = self->benchmark->size_kind == NO_SIZE
                            ? (column_indices){1, 0, 0, NO_COLUMN, true}
                            : (column_indices){2, 0, 1, NO_COLUMN, is_collective};
    else if (!is_collective)
        self->columns = (column_indices){4, 0, 2, NO_COLUMN};
}

/* OSU's headings have blanks in them, as in "Avg Latency(us)" and "Latency (us)". */
static bool ends_osu_heading(const char *word)
{
    return word[strlen(word) - 1] == ')' || cs_find_word("Size Iterations Validation", word) >= 0;
}

/* A collective ends when its last rank does, so its time is the maximum over the ranks if the log has that.
 */
static void read_header(mpi_reader *self, const cs_fields *words)
{
    column_indices columns = {0, NO_COLUMN, NO_COLUMN, NO_COLUMN};
    size_t max_time = NO_COLUMN;
    const char *heading = nullptr; /* its first word */
    for (size_t i = 0; i < words->count; i++) {
        heading = heading ? heading : words->at[i];
        if (self->is_osu && !ends_osu_heading(words->at[i]))
            continue;
        /* With derived datatypes, "Transmit Size" follows "Size", and is the number of bytes sent. */
        if (cs_find_word("#bytes bytes Size Transmit", heading) >= 0) {
            columns.size = columns.count;
        } else if (cs_find_word("t[usec] t_avg[usec] Latency Latency(us) Avg", heading) >= 0) {
            columns.time = columns.count;
            columns.is_time_mean = self->benchmark->collective && strcmp(heading, "t[usec]") != 0;
        } else if (cs_find_word("t_max[usec] Max", heading) >= 0) {
            max_time = columns.count;
        } else if (strcmp(heading, "defects") == 0) {
            columns.defects = columns.count;
        }
        heading = nullptr;
        columns.count++;
    }
    columns.count += heading != nullptr;
    if (self->benchmark->collective && max_time != NO_COLUMN) {
        columns.time = max_time;
        columns.is_time_mean = false;
    }
    if (self->benchmark->size_kind == NO_SIZE)
        columns.size = columns.time;
    if (columns.time != NO_COLUMN && columns.size != NO_COLUMN)
        self->columns = columns;
}

static void add_collective(const mpi_reader *self, double bytes, double time)
{
    cs_log_reader *log = self->log;
    size_kind kind = self->benchmark->size_kind;
    if (kind != NO_SIZE && bytes == 0)
        return;
    cube_measurement *measurement = cs_add_measurement(log, bytes, time);
    measurement->ranks = self->rank_count;
    measurement->is_mean_over_ranks = self->columns.is_time_mean;
    cs_add_measurement_key(log, measurement, "algorithm=%s", self->benchmark->collective);
    if (kind == NO_SIZE)
        return;
    if (kind != BLOCK_SIZE && (self->is_osu || (kind == SCATTERED_SIZE_SINCE_2019 && self->is_imb_2018)))
        cs_add_measurement_key(log, measurement, "total_size=%.0fB", bytes);
    else if (kind != BLOCK_SIZE && self->rank_count)
        cs_add_measurement_key(log, measurement, "total_size=%.0fB", bytes * self->rank_count);
    else
        cs_add_measurement_key(log, measurement, "size=%.0fB", bytes);
}

/* IMB explains a missing time in prose that has numbers in it: "1024 out-of-mem.; needed X= 1.250 GB". */
static bool has_time(const mpi_reader *self, const cs_fields *words)
{
    const column_indices *columns = &self->columns;
    if (!columns->count || words->count <= CUBE_MAX(columns->size, columns->time) ||
        (self->benchmark->size_kind != NO_SIZE && !cs_is_integer(words->at[columns->size])))
        return false;
    for (size_t i = 0; i <= columns->time; i++)
        if (!cs_starts_number(words->at[i]) && cs_find_word("nan -nan inf", words->at[i]) < 0)
            return false;
    return true;
}

static void check_validation(const mpi_reader *self, const cs_fields *words)
{
    for (size_t i = 0; i < words->count; i++)
        if (cs_is_same_name(words->at[i], "Fail") ||
            (i == self->columns.defects && strtod(words->at[i], nullptr) > 0))
            cs_refuse_failed_validation(self->log, words->at[i]);
}

static void read_row(mpi_reader *self, const cs_fields *words)
{
    if (!has_time(self, words))
        return;
    const cs_log_lines *lines = &self->log->lines;
    const column_indices *columns = &self->columns;
    const char *time_text = words->at[columns->time];
    /* Both suites print decimals, so a time without them is truncated, or another program's number. */
    bool has_decimals = strlen(time_text + strcspn(time_text, ".,")) > 2;
    if (self->has_decimals && !has_decimals && cs_starts_number(time_text)) {
        if (lines->is_unterminated && words->count == columns->time + 1)
            cs_refuse_log(lines, time_text, "the log seems to be cut off in this line; delete the line");
        if (cs_is_integer(time_text))
            return;
    }
    if (words->count > columns->count && cs_starts_number(words->at[columns->count]))
        cs_refuse_log(lines, words->at[columns->count],
                      "this row has more columns than a header above it names");
    check_validation(self, words);
    self->has_decimals |= has_decimals;
    double bytes = self->benchmark->size_kind == NO_SIZE
                       ? 0
                       : cs_parse_log_number(lines, words->at[columns->size], CUBE_PLAIN);
    double time = 1e-6 * cs_parse_log_number(lines, time_text, CUBE_PLAIN);
    if (self->benchmark->collective)
        add_collective(self, bytes, time);
    else
        cs_add_ping_pong(self->log, bytes, time)->ranks = self->rank_count ? 2 : 0;
}

/* The text after `keyword`, if that starts the line or follows a "# " in it; or else null. */
static const char *find_title(const char *line, const char *keyword)
{
    const char *match = strstr(line, keyword);
    bool is_title =
        match == line + strspn(line, "# \t") || (match && match - line >= 2 && starts_with(match - 2, "# "));
    return is_title ? match + strlen(keyword) : nullptr;
}

bool cs_is_mpi_log(const char *text)
{
    if (strstr(text, "# OSU ") || strstr(text, "# Benchmarking "))
        return true;
    return (strstr(text, "OSU ") &&
            (cs_find_adjacent_words(text, "Size", "Avg") || cs_find_adjacent_words(text, "Size", "Latency") ||
             strstr(text, "Barrier Latency Test"))) ||
           (strstr(text, "Benchmarking ") && cs_find_adjacent_words(text, "repetitions", "t"));
}

void cs_read_mpi_log(cs_log_reader *log)
{
    mpi_reader self = {log};
    for (char *line; (line = cs_read_log_line(&log->lines));) {
        const char *osu_title = find_title(line, "OSU ");
        const char *imb_title = find_title(line, "Benchmarking ");
        char *text = line + strspn(line, "# \t");
        if (osu_title || imb_title) {
            start_benchmark(&self, osu_title ? osu_title : imb_title, osu_title != nullptr);
        } else if (starts_with(text, "Intel") && strstr(text, "MPI Benchmark")) {
            unsigned long version = strtoul(text + strcspn(text, "0123456789"), nullptr, 10);
            self.is_imb_2018 = version && version <= 2018;
        } else if (starts_with(text, "processes = ")) {
            self.rank_count = (uint32_t)strtoul(strchr(text, '=') + 1, nullptr, 10);
        } else if (self.benchmark) {
            cs_fields words = cs_split_log_words(text);
            (cs_starts_number(line) ? read_row : read_header)(&self, &words);
        }
    }
}
