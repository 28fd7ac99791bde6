#include "patterns/flow_table.h"
#include "formats/table.h"
#include "plugin/builtin_api.h"
#include "util/string_table.h"

#include <string.h>

constexpr size_t MAX_FLOWS = 100'000'000;
constexpr uint64_t MAX_TICK_COUNT = 1'000'000;
/* Unix time passed this many seconds in 2001. */
constexpr double MIN_UNIX_TIME = 1e9;
/* Starts that are all later than a day are readings of a clock, such as Unix time or uptime. */
constexpr double MIN_TIMESTAMP_SECONDS = 86400;

#define FROM_NAMES "from source src sender"
#define TO_NAMES "to destination dst dest receiver"
#define SIZE_NAMES "size bytes packets"
#define START_NAMES "start start_time"

/* An exact start, which a double cannot hold. */
typedef struct timestamp {
    size_t flow_index;
    uint64_t numerator, denominator;
} timestamp;

typedef struct flow_reader {
    cs_flow_table *result;
    cs_table_reader *table;
    cs_string_table *endpoint_names;
    bool has_relative_start; /* a start that is too small to be a timestamp */
    size_t unix_time_line;   /* of the first start in Unix time, or 0 */
    CUBE_ARRAY(timestamp) timestamps;
} flow_reader;

static bool is_header(const cs_table_reader *table, void *)
{
    return cs_has_table_column(table, FROM_NAMES) + cs_has_table_column(table, TO_NAMES) +
               (!table->is_header_commented && table->separator != ' ' &&
                cs_has_table_column(table, SIZE_NAMES)) >=
           2;
}

static const char *format_location(const cs_table_reader *table)
{
    return cube_format(table->scope, "%s:%zu", table->path, table->line);
}

static uint32_t read_endpoint(const flow_reader *reader, int column)
{
    const char *cell = cs_get_table_cell(reader->table, column);
    uint32_t index = cs_intern_string(reader->endpoint_names, cell, strlen(cell));
    if (index == reader->result->endpoints.count) {
        cs_rank_reference endpoint = {cs_get_string(reader->endpoint_names, index),
                                      format_location(reader->table)};
        *CUBE_APPEND(reader->table->scope, reader->result->endpoints) = endpoint;
    }
    return index;
}

static uint64_t read_size(const cs_table_reader *table, int column)
{
    cube_number size = cs_parse_table_number(table, column, CUBE_BYTES);
    if (size.denominator != 1 || size.numerator > INT64_MAX / 2)
        cs_refuse_table(table, cs_get_table_cell(table, column), "a size is a whole number, of at most 2^62");
    return size.numerator;
}

static uint64_t compute_gcd(uint64_t a, uint64_t b)
{
    return b ? compute_gcd(b, a % b) : a;
}

static void update_tick_count(cs_flow_table *result, cube_number start)
{
    uint64_t required =
        start.denominator / compute_gcd(start.denominator, start.has_unit ? 1'000'000'000 : 1);
    cube_wide tick_count =
        required && result->tick_count
            ? (cube_wide)result->tick_count * (required / compute_gcd(required, result->tick_count))
            : 0;
    result->tick_count = tick_count <= MAX_TICK_COUNT ? (uint64_t)tick_count : 0;
}

static double read_start(flow_reader *reader, int column)
{
    const cs_table_reader *table = reader->table;
    cs_flow_table *result = reader->result;
    const char *cell = cs_get_table_cell(table, column);
    if (!*cell)
        return 0;
    cube_number start = cs_parse_table_number(table, column, CUBE_SECONDS);
    const char **location = start.has_unit ? &result->unit_start_location : &result->bare_start_location;
    if (start.value > 0 && !*location)
        *location = format_location(table);
    update_tick_count(result, start);
    if (start.has_unit && start.value >= MIN_UNIX_TIME && !reader->unix_time_line)
        reader->unix_time_line = table->line;
    reader->has_relative_start |= start.value < (start.has_unit ? MIN_TIMESTAMP_SECONDS : MIN_UNIX_TIME);
    if (!reader->has_relative_start) {
        if (!start.denominator)
            cs_refuse_table(table, cell, "a timestamp can have at most 19 digits");
        *CUBE_APPEND(table->scope, reader->timestamps) =
            (timestamp){result->flows.count, start.numerator, start.denominator};
    }
    return start.value;
}

static void subtract_earliest_timestamp(const flow_reader *reader)
{
    const timestamp *first = reader->timestamps.at;
    const timestamp *earliest = first;
    for (size_t i = 1; i < reader->timestamps.count; i++)
        if ((cube_wide)first[i].numerator * earliest->denominator <
            (cube_wide)earliest->numerator * first[i].denominator)
            earliest = &first[i];
    for (size_t i = 0; i < reader->timestamps.count; i++) {
        cube_wide numerator = (cube_wide)first[i].numerator * earliest->denominator -
                              (cube_wide)earliest->numerator * first[i].denominator;
        reader->result->flows.at[first[i].flow_index].start =
            (double)((long double)numerator / first[i].denominator / earliest->denominator);
    }
}

static int find_required_column(const cs_table_reader *table, const char *names)
{
    int column = cs_find_table_column(table, names);
    if (column >= 0)
        return column;
    const char *headings = "";
    for (size_t i = 0; i < table->column_count; i++)
        headings = cube_format(table->scope, "%s%s '%.30s'", headings, i ? "," : "; its headings are",
                               table->headings[i].text);
    cube_fail(table->scope, CUBE_REFUSED,
              "%s: a table of flows needs the header from,to,size or from,to,size,start, but this has no "
              "column '%.*s'%s",
              table->path, (int)strcspn(names, " "), names, headings);
}

const void *cs_read_flow_table(cube_scope *scope, cube_text text, uint64_t *digest)
{
    cs_table_reader *table = cs_open_table(scope, text, is_header, nullptr);
    int from = find_required_column(table, FROM_NAMES);
    int to = find_required_column(table, TO_NAMES);
    int size = find_required_column(table, SIZE_NAMES);
    int start = cs_find_table_column(table, START_NAMES);
    table->first_quantity = (size_t)(start >= 0 && start < size ? start : size);
    /* A column of times under another heading must not silently start every flow at 0. */
    cs_column_checker *checker = cs_create_column_checker(
        table,
        (cs_column_rules){
            .read_mask = 1U << from | 1U << to | 1U << size | (start < 0 ? 0 : 1U << start),
            .known_names = FROM_NAMES " " TO_NAMES " " SIZE_NAMES " " START_NAMES,
            .numbers = start < 0 ? CS_REFUSE_ALL_NUMBERS : CS_REFUSE_QUANTITIES,
            .advice = start < 0 ? "if it gives the flows' start times, call it start, or else remove it"
                                : "remove it"});
    cs_flow_table *result = CUBE_NEW(scope, cs_flow_table, 1);
    result->tick_count = 1;
    flow_reader reader = {result, table, cs_create_string_table(scope)};
    while (cs_read_checked_row(checker)) {
        if (result->flows.count == MAX_FLOWS)
            cube_fail(scope, CUBE_REFUSED, "%s: more than the limit of %zu flows", text.path, MAX_FLOWS);
        cs_table_flow flow = {.from = read_endpoint(&reader, from)};
        flow.to = read_endpoint(&reader, to);
        flow.packets = read_size(table, size);
        flow.start = read_start(&reader, start);
        *CUBE_APPEND(scope, result->flows) = flow;
    }
    if (!result->flows.count)
        cube_fail(scope, CUBE_REFUSED, "%s: there are no flows under the header", text.path);
    if (reader.has_relative_start && reader.unix_time_line)
        cube_fail(scope, CUBE_REFUSED,
                  "%s:%zu: this start is a Unix timestamp, but another counts from 0; give every start on "
                  "one clock",
                  text.path, reader.unix_time_line);
    if (!reader.has_relative_start)
        subtract_earliest_timestamp(&reader);
    cube_release(scope, reader.timestamps.at);
    *digest = cube_digest(result->unit_start_location != nullptr, result->flows.at,
                          result->flows.count * sizeof(cs_table_flow));
    for (size_t i = 0; i < result->endpoints.count; i++)
        *digest = cube_digest(*digest, result->endpoints.at[i].text, strlen(result->endpoints.at[i].text));
    return result;
}
