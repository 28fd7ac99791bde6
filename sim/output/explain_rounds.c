/* The explanation's tables of who sends what in each round, and of what each node then holds. */
#include "output/explain_rounds.h"
#include "output/explain_table.h"
#include "output/inspection_labels.h"
#include "output/inspection_rounds.h"
#include "util/text.h"

#include <inttypes.h>

constexpr int MAX_MESSAGES = 600;
constexpr int MAX_ROUNDS = 64;
constexpr int MAX_NAME_WIDTH = 60;
constexpr int MAX_TABLE_WIDTH = 120;

static const char *format_name(const cs_inspection *run, cs_block_name name)
{
    return *name.text ? cs_abbreviate_name(run->scope, name, MAX_NAME_WIDTH) : "-";
}

void cs_write_messages(const cs_inspection *run)
{
    const cs_trace *trace = &run->trace;
    fprintf(run->out, "\nMessages, in %u round%s\n", run->rounds.count, run->rounds.count == 1 ? "" : "s");
    if (trace->outcome.messages > MAX_MESSAGES) {
        fprintf(run->out,
                "  They are left out, as there are more than %d; `cubesim export trace` has them all.\n",
                MAX_MESSAGES);
        return;
    }
    fputs("  A message is in the round after the last one that it depends on.\n\n", run->out);
    cs_keyed_array sends = cs_sort_sends_by_round(run);
    cs_text_table table = {};
    CS_ADD_ROW(run, &table, "round", "message", "phase", "blocks", "packets", "posted", "arrives");
    for (size_t i = 0; i < sends.count; i++) {
        uint32_t send = (uint32_t)sends.at[i].value;
        const cs_traced_op *op = &trace->ops.at[send];
        const cs_traced_step *step = &trace->steps.at[op->step];
        const cs_placement *placement = &trace->job->placement;
        bool same_round = i && sends.at[i - 1].key >> 32 == sends.at[i].key >> 32;
        const char *row[] = {
            same_round ? "" : cube_format(run->scope, "%u", run->rounds.of_op[send]),
            cs_format_link_label(run, cs_node_of(placement, step->rank), cs_node_of(placement, op->peer)),
            cs_get_phase_label(run, step),
            run->namer ? format_name(run, cs_name_payload(run, send)) : "",
            cube_format(run->scope, "%" PRIu64, op->packets),
            cs_format_display_time(run, step->start),
            cs_get_arrival_time(trace, op) < 0 ? "never"
                                               : cs_format_display_time(run, cs_get_arrival_time(trace, op))};
        cs_add_cells(run, &table, row, CUBE_COUNT(row));
    }
    cs_write_table(run, &table);
}

static size_t get_table_width(const cs_text_table *table)
{
    size_t width = 0;
    for (size_t column = 0; column < table->columns; column++) {
        size_t max_width = 0;
        for (size_t i = column; i < table->cells.count; i += table->columns)
            max_width = CUBE_MAX(max_width, cs_text_width(table->cells.at[i]));
        width += max_width + 2;
    }
    return width;
}

static cs_text_table transpose_table(const cs_inspection *run, const cs_text_table *table)
{
    cs_text_table transposed = {table->cells.count / table->columns};
    for (size_t column = 0; column < table->columns; column++)
        for (size_t i = column; i < table->cells.count; i += table->columns)
            cs_add_cells(run, &transposed, &table->cells.at[i], 1);
    return transposed;
}

/* A row for each rank, and a column for each round. */
static cs_text_table build_contents_table(const cs_inspection *run)
{
    const cs_block_name *names = cs_name_contents_by_round(run);
    bool placed = run->trace.job->job.placed;
    cs_text_table table = {run->rounds.count + 2 + placed};
    CS_ADD_ROW(run, &table, "node");
    if (placed)
        CS_ADD_ROW(run, &table, "rank");
    for (uint32_t round = 0; round <= run->rounds.count; round++)
        CS_ADD_ROW(run, &table, round ? cube_format(run->scope, "round %u", round) : "start");
    for (cube_rank rank = 0; rank < run->contents.ranks; rank++) {
        CS_ADD_ROW(run, &table, cs_get_rank_label(run, rank));
        if (placed)
            CS_ADD_ROW(run, &table, cube_format(run->scope, "%u", rank));
        for (uint32_t round = 0; round <= run->rounds.count; round++)
            CS_ADD_ROW(run, &table, format_name(run, names[(size_t)round * run->contents.ranks + rank]));
    }
    return table;
}

void cs_write_node_contents(const cs_inspection *run)
{
    fputs("\nWhat each node holds after each round\n", run->out);
    if (!run->namer) {
        fprintf(run->out, "  This, and the blocks of each message, are left out because %s.\n",
                run->contents.omission_reason);
        return;
    }
    if (run->rounds.count > MAX_ROUNDS) {
        fprintf(run->out, "  This is left out because there are more than %d rounds.\n", MAX_ROUNDS);
    } else {
        cs_text_table table = build_contents_table(run);
        cs_text_table transposed = transpose_table(run, &table);
        cs_write_table(run, get_table_width(&table) > MAX_TABLE_WIDTH &&
                                    get_table_width(&transposed) < get_table_width(&table)
                                ? &transposed
                                : &table);
    }
    putc('\n', run->out);
    char *rest = cs_describe_notation(run->namer);
    for (const char *line; (line = cube_next_line(&rest));)
        fprintf(run->out, "  %s\n", line);
}
