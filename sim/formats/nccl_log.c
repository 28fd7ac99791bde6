/* A row is the whole buffer's size, a count, a type, perhaps an operation and a root, and then the time out
 * of place, in microseconds. Other lines are known by their words, since a pasted log may have lost its #
 * marks. */
#include "formats/nccl_log.h"
#include "formats/nccl_ranks.h"
#include "plugin/collective.h"
#include "util/fields.h"
#include "util/string_table.h"
#include "util/text.h"

#include <stdlib.h>

static const struct nccl_test {
    const char *program;
    const char *collective; /* null if it cannot be simulated */
} tests[] = {
    {"all_reduce_perf", "allreduce"},
    {"all_gather_perf", "allgather"},
    {"reduce_scatter_perf", "reduce-scatter"},
    {"alltoall_perf", "alltoall"},
    {"broadcast_perf", "broadcast"},
    {"reduce_perf", "reduce"},
    {"scatter_perf", "scatter"},
    {"gather_perf", "gather"},
    {"sendrecv_perf"},
    {"hypercube_perf"},
    {"alltoallv_perf"},
};

/* What precedes the time in a row. NCCL's own messages may separate the two by several lines. */
typedef struct row_start {
    bool is_pending;
    double bytes;
    bool has_rank_blocks; /* its count of elements covers only a part of its size */
    bool has_operation;
    long root; /* -1 if there is none */
} row_start;

typedef struct nccl_reader {
    cs_log_reader *log;
    /* Of the test that is running, and of the one whose name has been seen ahead of its table. */
    struct nccl_test test, next_test;
    bool is_declared, is_next_declared; /* named by the benchmark itself, and not by a command line */
    bool is_next_ambiguous;             /* command lines have named several */
    bool is_in_table, has_root_column;
    uint32_t error_count_mask; /* a bit for each #wrong column, counted from the first time */
    cs_nccl_ranks ranks;
    cs_nccl_layout layout;
    row_start row;
} nccl_reader;

static bool is_word(const cs_fields *words, size_t index, const char *word)
{
    return index < words->count && strcmp(words->at[index], word) == 0;
}

/* Builds for MPI may add a suffix to a program's name. Returns null for an unknown program. */
static const struct nccl_test *find_test(const char *path)
{
    const char *program = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    for (size_t i = 0; i < CUBE_COUNT(tests); i++)
        if (strncmp(program, tests[i].program, strlen(tests[i].program)) == 0)
            return &tests[i];
    return nullptr;
}

/* Old versions do not name their collective, but a transcript or a job's script may show the command. */
static void read_command_line(nccl_reader *self, const cs_fields *words)
{
    for (size_t i = 0; i < words->count && !self->is_next_declared; i++) {
        const struct nccl_test *test = strstr(words->at[i], "_perf") ? find_test(words->at[i]) : nullptr;
        if (test) {
            self->is_next_ambiguous |= self->next_test.program && self->next_test.program != test->program;
            self->next_test = *test;
        }
    }
}

static void declare_test(nccl_reader *self, const char *program)
{
    const struct nccl_test *test = find_test(program);
    self->next_test = test ? *test : (struct nccl_test){program};
    self->is_next_declared = true;
    self->is_next_ambiguous = false;
}

static void end_test(nccl_reader *self)
{
    self->is_in_table = self->is_declared = false;
    self->test = (struct nccl_test){};
}

static bool is_skipped(const nccl_reader *self)
{
    return self->test.program && !self->test.collective;
}

static void start_table(nccl_reader *self, const cs_fields *headings)
{
    if (self->next_test.program) {
        self->test = self->is_next_ambiguous ? (struct nccl_test){} : self->next_test;
        self->is_declared = self->is_next_declared;
    }
    self->next_test = (struct nccl_test){};
    self->is_next_declared = self->is_next_ambiguous = false;
    self->is_in_table = !is_skipped(self);
    if (is_skipped(self)) {
        cs_skip_benchmark(self->log, self->test.program);
        return;
    }
    size_t time_column = cs_find_log_word(headings, "time");
    if (time_column == headings->count)
        cs_refuse_log(&self->log->lines, "size", "this table has no column 'time'; run the test without -C");
    self->has_root_column = cs_find_log_word(headings, "root") < headings->count;
    self->error_count_mask = 0;
    for (size_t i = time_column; i < headings->count; i++)
        self->error_count_mask |= (uint32_t)(cs_find_word("#wrong wrong", headings->at[i]) >= 0)
                                  << (i - time_column);
    self->layout = cs_get_nccl_layout(&self->log->lines, &self->ranks);
}

/* False for a line that is none of the benchmark's own. */
static bool read_banner_line(nccl_reader *self, const cs_fields *words)
{
    if (is_word(words, 0, "Collective") && is_word(words, 1, "test")) {
        if (words->count > 3 && is_word(words, 2, "starting:"))
            declare_test(self, words->at[3]);
    } else if (is_word(words, 0, "nThread")) {
        end_test(self);
        cs_clear_nccl_ranks(&self->ranks);
    } else if (words->count > 3 && is_word(words, 0, "Rank")) {
        cs_read_nccl_rank(self->log->lines.scope, &self->ranks, words);
    } else if (is_word(words, 0, "size") && is_word(words, 1, "count")) {
        start_table(self, words);
    } else if (is_word(words, 0, "Out") && is_word(words, 2, "bounds")) {
        if (cs_find_log_word(words, "FAILED") < words->count && !is_skipped(self))
            cs_refuse_failed_validation(self->log, "FAILED");
    } else if (is_word(words, 0, "Avg") && is_word(words, 1, "bus")) {
        end_test(self);
    } else {
        return false;
    }
    return true;
}

/* The bus bandwidth is the algorithm's times 2(n - 1)/n for an allreduce, 1 for a broadcast or reduce, and
 * (n - 1)/n for the collectives that have a block for each rank. Returns a bit for each cube_collective. */
static uint32_t infer_collectives(const row_start *row, double algorithm_bandwidth, double bus_bandwidth)
{
    constexpr double ROUNDING_ERROR = 0.011;
    if (bus_bandwidth > 1.1 * algorithm_bandwidth + 0.1)
        return 1U << CUBE_ALLREDUCE;
    bool has_rank_blocks =
        row->has_rank_blocks || (bus_bandwidth > 0 && bus_bandwidth < algorithm_bandwidth - ROUNDING_ERROR);
    uint32_t mask = 0;
    for (size_t i = 0; tests[i].collective; i++) {
        cube_collective collective = cs_parse_collective(tests[i].collective);
        const cs_collective *traits = cs_get_collective(collective);
        if ((traits->per_rank || !has_rank_blocks) && (row->has_operation || !traits->reduces) &&
            (traits->rooted || row->root <= 0))
            mask |= 1U << collective;
    }
    return mask;
}

static void add_group_keys(const nccl_reader *self, cube_measurement *measurement)
{
    cs_nccl_layout layout = self->layout;
    uint32_t outer_size = layout.rank_count / layout.group_size / layout.group_stride;
    if (layout.group_stride == 1) {
        cs_add_measurement_key(self->log, measurement, "window=%u", layout.group_size);
        return;
    }
    cs_add_measurement_key(self->log, measurement,
                           outer_size > 1 ? "layout=inner:%u+group:%u+outer:%u" : "layout=inner:%u+group:%u",
                           layout.group_stride, layout.group_size, outer_size);
    cs_add_measurement_key(self->log, measurement, "along=group");
}

/* `results` are the time and the two bandwidths. */
static void add_row(const nccl_reader *self, char *const results[static 3])
{
    cs_log_reader *log = self->log;
    const char *collective = self->test.collective;
    cube_measurement *measurement = cs_add_measurement(
        log, self->row.bytes, 1e-6 * cs_parse_log_number(&log->lines, results[0], CUBE_PLAIN));
    measurement->ranks = self->layout.rank_count;
    measurement->hosts = self->layout.host_count;
    if (!self->is_declared)
        measurement->possible_collectives =
            infer_collectives(&self->row, strtod(results[1], nullptr), strtod(results[2], nullptr));
    if (collective)
        cs_add_measurement_key(log, measurement, "algorithm=%s", collective);
    cs_add_measurement_key(log, measurement, "total_size=%.0fB", self->row.bytes);
    long root = self->row.root;
    if (collective ? root >= 0 && cs_get_collective(cs_parse_collective(collective))->rooted : root > 0) {
        if (root < self->layout.rank_count && !self->layout.group_size)
            root = cs_get_simulated_rank(&self->ranks, self->layout, (uint32_t)root);
        cs_add_measurement_key(log, measurement, "root=%ld", root);
    }
    if (self->layout.group_size)
        add_group_keys(self, measurement);
}

/* In bytes; an unknown type is taken to be as large as any. */
static double get_type_size(const char *type)
{
    return cs_find_word("int8 uint8 char f8e4m3 f8e5m2 fp8_e4m3 fp8_e5m2", type) >= 0 ? 1
           : cs_find_word("half bfloat16", type) >= 0                                 ? 2
           : cs_find_word("int int32 uint32 float", type) >= 0                        ? 4
                                                                                      : 8;
}

/* Returns the index of the time. The operation and the root may be blank. */
static size_t read_row_start(nccl_reader *self, const cs_fields *words)
{
    double bytes = cs_parse_log_number(&self->log->lines, words->at[0], CUBE_PLAIN);
    size_t index = words->count > 3 && cs_is_letter(*words->at[3]) ? 4 : 3;
    self->row =
        (row_start){.is_pending = true,
                    .bytes = bytes,
                    .has_rank_blocks = bytes > strtod(words->at[1], nullptr) * get_type_size(words->at[2]),
                    .has_operation = words->count == 3 || (index == 4 && !is_word(words, 3, "none")),
                    .root = -1};
    /* A time has decimals unless it has five digits. */
    if (self->has_root_column && index < words->count && !strpbrk(words->at[index], ".,") &&
        strlen(words->at[index]) < 5)
        self->row.root = strtol(words->at[index++], nullptr, 10);
    return index;
}

static void read_row(nccl_reader *self, const cs_fields *words)
{
    bool starts_row = words->count > 2 && cs_is_integer(words->at[0]) && cs_is_integer(words->at[1]) &&
                      cs_is_letter(*words->at[2]);
    size_t time = starts_row ? read_row_start(self, words) : 0;
    /* The two bandwidths that follow show that the time is complete, and not another program's number. */
    if (!self->row.is_pending || time + 2 >= words->count || !cs_starts_number(words->at[time]) ||
        !cs_starts_number(words->at[time + 1]) || !cs_starts_number(words->at[time + 2]))
        return;
    for (size_t i = time; i < words->count; i++)
        if (self->error_count_mask >> (i - time) & 1 && strtod(words->at[i], nullptr) > 0)
            cs_refuse_failed_validation(self->log, words->at[i]);
    if (self->row.bytes > 0)
        add_row(self, &words->at[time]);
    self->row.is_pending = false;
}

/* "host:12:34 [0] NCCL INFO ..." may start in the middle of a row, which then continues on a later line. */
static void remove_library_message(char *line)
{
    char *start = strstr(line, "] NCCL ");
    for (int blank_count = 0; start && start > line && blank_count < 2;)
        blank_count += *--start == ' ';
    if (start)
        *start = '\0';
}

bool cs_is_nccl_log(const char *text)
{
    const char *header = cs_find_adjacent_words(text, "size", "count");
    return header && strstr(header, "algbw");
}

void cs_read_nccl_log(cs_log_reader *log)
{
    cube_scope *scope = log->lines.scope;
    log->result.benchmark = "nccl-tests";
    log->result.is_nccl = true;
    nccl_reader self = {log, .ranks = {cs_create_string_table(scope), cs_create_string_table(scope)}};
    for (char *line; (line = cs_read_log_line(&log->lines));) {
        remove_library_message(line);
        bool is_comment = *line == '#';
        cs_fields words = cs_split_log_words(line + is_comment);
        if (read_banner_line(&self, &words)) {
            self.row.is_pending = false;
            continue;
        }
        read_command_line(&self, &words);
        if (self.is_in_table && !is_comment)
            read_row(&self, &words);
    }
}
