#include "formats/measured_table.h"
#include "formats/netpipe_log.h"
#include "formats/table.h"
#include "util/fields.h"
#include "util/text.h"

#define SIZE_NAMES "size bytes message_size msg_size length"
#define TIME_NAMES "time latency rtt"
#define HEADER_ADVICE "add a header that names one size and one time, as in: size (B),time (us)"

static bool has_unit_heading(const cs_table_reader *table, cube_measure measure)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (cs_is_unit(table->headings[i].text, measure))
            return true;
    return false;
}

/* `unit_comment_line` receives the line of a comment that mentions sizes or times, and so perhaps units. */
static bool is_header(const cs_table_reader *table, void *unit_comment_line)
{
    bool has_size = cs_has_table_column(table, SIZE_NAMES) || has_unit_heading(table, CUBE_BYTES);
    bool has_time = cs_has_table_column(table, TIME_NAMES) || has_unit_heading(table, CUBE_SECONDS);
    bool has_measured = table->column_count > 1 && cs_has_table_column(table, "measured");
    if (!table->is_header_commented)
        return (has_size && has_time) ||
               (has_measured &&
                (table->separator != ' ' || cs_has_table_column(table, "algorithm size total_size")));
    if (cs_has_table_column(table, SIZE_NAMES " " TIME_NAMES))
        *(size_t *)unit_comment_line = table->line;
    return has_measured ? table->separator != ' ' && cs_has_table_column(table, "algorithm size total_size")
                        : table->column_count == 2 && has_size && has_time;
}

/* The column with one of `names` or, failing that, the one whose heading is only a unit, such as "seconds".
 */
static int find_quantity_column(cs_table_reader *table, const char *names, cube_measure measure)
{
    bool is_named = cs_has_table_column(table, names);
    for (cs_heading *heading = table->headings; !is_named && heading < table->headings + table->column_count;
         heading++)
        if (cs_is_unit(heading->text, measure))
            *heading = (cs_heading){heading->text, measure == CUBE_BYTES ? "size" : "time", heading->text};
    return cs_find_table_column(table, names);
}

static void read_ping_pongs(cs_log_reader *reader, cs_table_reader *table, size_t unit_comment_line)
{
    bool has_header = table->column_count > 0;
    int size_column = has_header ? find_quantity_column(table, SIZE_NAMES, CUBE_BYTES) : 0;
    int time_column = has_header ? find_quantity_column(table, TIME_NAMES, CUBE_SECONDS) : 1;
    if (cs_has_table_column(table, "algorithm collective busbw"))
        cs_refuse_table(table, table->headings[time_column].text,
                        "this seems to be a table of collectives; head the times 'measured', and the other "
                        "columns by keys");
    bool is_round_trip = has_header && cs_is_same_name(table->headings[time_column].name, "rtt");
    cs_column_checker *checker =
        cs_create_column_checker(table, (cs_column_rules){1U << size_column | 1U << time_column,
                                                          SIZE_NAMES " " TIME_NAMES, CS_REFUSE_NO_NUMBERS});
    cs_benchmark_log *log = &reader->result;
    while (cs_read_checked_row(checker)) {
        reader->lines.line = table->line;
        const cs_fields *cells = &table->cells;
        if (!has_header && !cs_starts_number(cells->at[0]) && !log->measurements.count)
            cs_refuse_table(table, cells->at[0],
                            "this is no log of nccl-tests, OSU, IMB or NetPIPE, and no header "
                            "of keys and 'measured'; for a ping-pong, " HEADER_ADVICE);
        bool is_netpipe = !has_header && cells->count > 2 && cs_starts_number(cells->at[2]);
        if (!is_netpipe) {
            cube_number size = cs_parse_table_number(table, size_column, CUBE_BYTES);
            cube_number time = cs_parse_table_number(table, time_column, CUBE_SECONDS);
            if (!has_header && unit_comment_line && !(size.has_unit && time.has_unit))
                cs_refuse_table(table, cells->at[0],
                                cube_format(table->scope,
                                            "the comment on line %zu is not read; " HEADER_ADVICE,
                                            unit_comment_line));
            cs_add_ping_pong(reader, size.value, time.value / (is_round_trip ? 2 : 1))->seconds =
                time.has_unit;
        } else if (!cs_read_netpipe_row(reader, table)) {
            cs_refuse_table(table, cells->at[cells->count - 1],
                            "neither NetPIPE's bytes, rate and seconds, nor two columns; " HEADER_ADVICE);
        }
        const char *benchmark = is_netpipe      ? "NetPIPE"
                                : is_round_trip ? "round trips, halved"
                                                : "two columns";
        if (log->measurements.at[log->measurements.count - 1].seconds != log->measurements.at[0].seconds ||
            (log->benchmark && strcmp(log->benchmark, benchmark) != 0))
            cs_refuse_table(table, cells->at[0],
                            "this line is not of the same kind or unit as those before it");
        log->benchmark = benchmark;
    }
}

static void append_key_name(cube_scope *scope, cs_string *names, const cube_key *key)
{
    if (cs_find_word(names->at, key->name) < 0)
        cs_add_format(scope, names, " %s", key->name);
}

/* "measured" and the names of all keys, separated by blanks. */
static const char *list_known_headings(cube_scope *scope, const cube_registry *registry)
{
    cs_string names = {};
    cs_add_text(scope, &names, "measured");
    for (size_t i = 0; cube_core_key_at(i); i++)
        append_key_name(scope, &names, cube_core_key_at(i));
    for (size_t i = 0; registry && cube_topology_at(registry, i); i++)
        for (const cube_key *key = cube_topology_at(registry, i)->keys; key && key->name; key++)
            append_key_name(scope, &names, key);
    const cube_algorithm *algorithm = nullptr;
    for (size_t i = 0; registry && (algorithm = cube_algorithm_at(registry, i)); i++)
        for (size_t k = 0; cube_algorithm_key_at(registry, algorithm, k); k++)
            append_key_name(scope, &names, cube_algorithm_key_at(registry, algorithm, k));
    return names.at;
}

/* Ignoring such a column would give every row the same size, network or algorithm. */
static void refuse_key_synonyms(const cs_table_reader *table)
{
    static const struct {
        const char *synonyms, *keys;
    } groups[] = {{SIZE_NAMES " count elements", "size total_size"},
                  {"gpus ngpus num_gpus processes procs nprocs np", "nodes ranks shape dimension"},
                  {"algo op operation", "algorithm"}};
    for (size_t i = 0; i < CUBE_COUNT(groups); i++)
        if (!cs_has_table_column(table, groups[i].keys) && cs_has_table_column(table, groups[i].synonyms))
            cs_refuse_table(
                table, table->headings[cs_find_table_column(table, groups[i].synonyms)].text,
                cube_format(table->scope, "this heading is not a key; use one of: %s", groups[i].keys));
}

/* An empty cell leaves its key unset. */
static void read_runs(cs_log_reader *reader, cs_table_reader *table, const cube_registry *registry)
{
    cube_scope *scope = table->scope;
    int time_column = cs_find_table_column(table, "measured");
    reader->result.benchmark = "table";
    cs_column_rules rules = {.known_names = list_known_headings(scope, registry),
                             .numbers = CS_REFUSE_QUANTITIES,
                             .refuses_compound_names = true,
                             .advice = "head it with a key, or remove it"};
    for (size_t i = 0; i < table->column_count; i++)
        if (cs_find_word(rules.known_names, table->headings[i].name) >= 0)
            rules.read_mask |= 1U << cs_find_table_column(table, table->headings[i].name);
    refuse_key_synonyms(table);
    cs_column_checker *checker = cs_create_column_checker(table, rules);
    while (cs_read_checked_row(checker)) {
        reader->lines.line = table->line;
        cube_number time = cs_parse_table_number(table, time_column, CUBE_SECONDS);
        cube_measurement *measurement = cs_add_measurement(reader, 0, time.value);
        const char **keys = CUBE_NEW(scope, const char *, table->column_count);
        measurement->keys = keys;
        measurement->seconds = time.has_unit;
        for (int i = 0; i < (int)table->column_count; i++) {
            if (i == time_column || !(rules.read_mask >> i & 1) || !*cs_get_table_cell(table, i))
                continue;
            const char *name = table->headings[i].name;
            bool is_size = cs_find_word("size total_size", name) >= 0;
            if (is_size)
                measurement->bytes = cs_parse_table_number(table, i, CUBE_BYTES).value;
            *keys++ = cube_format(scope, "%s=%s", name,
                                  cs_get_table_quantity(table, i, is_size ? CUBE_BYTES : CUBE_PLAIN));
        }
    }
}

void cs_read_measured_table(cs_log_reader *reader, const cube_registry *registry)
{
    const cs_log_lines *lines = &reader->lines;
    size_t unit_comment_line = 0;
    cs_table_reader *table =
        cs_open_table(lines->scope, (cube_text){lines->path, lines->unread_text, strlen(lines->unread_text)},
                      is_header, &unit_comment_line);
    if (cs_has_table_column(table, "measured"))
        read_runs(reader, table, registry);
    else
        read_ping_pongs(reader, table, unit_comment_line);
}
