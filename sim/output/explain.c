/* Why one run takes its time, for people. */
#include "output/explain.h"
#include "analysis/critical.h"
#include "analysis/overlap.h"
#include "analysis/region.h"
#include "analysis/waits.h"
#include "output/explain_bound.h"
#include "output/explain_path.h"
#include "output/explain_rounds.h"
#include "output/explain_table.h"
#include "output/inspection_labels.h"
#include "output/text_symbols.h"
#include "util/sort.h"
#include "util/text.h"

#include <inttypes.h>
#include <math.h>

constexpr int BUSIEST_LINK_COUNT = 5;
constexpr int MAX_LISTED = 12;

static void write_symbols(const cs_inspection *run, const char *formula)
{
    const cs_symbol *symbol = nullptr;
    for (size_t i = 0; (symbol = cs_get_symbol(i)); i++)
        if (cs_formula_uses_symbol(formula, symbol))
            fprintf(run->out, "%15s%s is %s\n", "", symbol->name, symbol->meaning);
}

static void write_summary(const cs_inspection *run)
{
    static const char *const columns[] = {"chosen",  "status",      "time",       "formula",  "predicted",
                                          "agrees",  "lower_bound", "verified",   "messages", "hops",
                                          "result",  "speedup",     "efficiency", "algbw",    "busbw",
                                          "latency", "latency_p99", "throughput", "time_sd",  "note"};
    cube_write_heading(run->scope, run->out, &run->row, CUBE_NO_MARKUP);
    for (size_t i = 0; i < CUBE_COUNT(columns); i++) {
        char buffer[CUBE_READABLE_SIZE];
        const char *cell = cube_readable(&run->row, columns[i], buffer);
        if (!*cell && strcmp(columns[i], "formula") == 0 && *cube_row_text(&run->row, "time"))
            cell = "no closed form holds for this network, model and size";
        if (*cell) {
            fprintf(run->out, "%-12s ", columns[i]);
            cube_write_text(run->out,
                            strlen(cell) > 1000 ? cube_format(run->scope, "%.200s ...", cell) : cell,
                            CUBE_NO_MARKUP);
            putc('\n', run->out);
        }
        if (strcmp(columns[i], "formula") == 0)
            write_symbols(run, cube_row_text(&run->row, "formula"));
    }
    if (strcmp(cube_row_text(&run->row, "approximate"), "yes") == 0)
        fputs("\nThe rates of the flows are approximate. For the exact run, give flow_tolerance=0.\n",
              run->out);
    if (cube_row_number(&run->row, "repeats") > 1)
        fputs("\nThe time is the mean of the repeats. What follows is the first of them.\n", run->out);
}

typedef struct link_use {
    uint64_t link, messages;
    cs_ticks busy;
} link_use;

static void write_links(const cs_inspection *run)
{
    const cs_trace *trace = &run->trace;
    cs_keyed_array hops = {};
    for (size_t i = 0; i < trace->hops.count; i++) {
        const cs_hop *hop = &trace->hops.at[i].hop;
        /* Flows share a link, so each counts for the time that it would need alone. */
        cs_ticks busy = trace->job->job.switching == CUBE_FLOW ? cs_get_drain_time(trace, &trace->hops.at[i])
                                                               : hop->finish - hop->start;
        *CUBE_APPEND(run->scope, hops) = (cs_keyed){cs_pair(hop->from, hop->to), (uint64_t)busy};
    }
    cs_sort(run->scope, &hops, &(cs_keyed_array){});
    link_use busiest[BUSIEST_LINK_COUNT + 1] = {};
    uint64_t used = 0;
    double busy = 0;
    for (size_t i = 0; i < hops.count; used++) {
        link_use use = {.link = hops.at[i].key};
        for (; i < hops.count && hops.at[i].key == use.link; i++, use.messages++)
            use.busy += (cs_ticks)hops.at[i].value;
        busy += (double)use.busy;
        size_t index = BUSIEST_LINK_COUNT;
        for (; index > 0 && (!busiest[index - 1].messages || busiest[index - 1].busy < use.busy); index--)
            busiest[index] = busiest[index - 1];
        busiest[index] = use;
    }
    double links = 2 * (double)trace->job->job.graph->edges;
    double time = fmax(1, (double)trace->outcome.time);
    fprintf(run->out,
            "\nLinks\n  %" PRIu64
            " of the %.0f directed links are used (%.1f%%); on average %.1f%% are busy at a time.\n\n",
            used, links, 100 * (double)used / links, 100 * busy / links / time);
    cs_text_table table = {};
    CS_ADD_ROW(run, &table, "busiest links", "messages", "busy for", "share");
    for (const link_use *use = busiest; use < busiest + BUSIEST_LINK_COUNT && use->messages; use++)
        CS_ADD_ROW(run, &table, cs_format_link_label(run, (cube_node)(use->link >> 32), (cube_node)use->link),
                   cube_format(run->scope, "%" PRIu64, use->messages), cs_format_display_time(run, use->busy),
                   cube_format(run->scope, "%.1f%%", 100 * (double)use->busy / time));
    cs_write_table(run, &table);
}

/* The messages that take more hops than they would need in the intact network. */
static uint64_t count_detours(const cs_trace *trace, const cube_graph *graph)
{
    uint64_t detours = 0;
    bool flows = trace->job->job.switching == CUBE_FLOW;
    for (size_t i = 0; i < trace->ops.count; i++) {
        const cs_traced_op *op = &trace->ops.at[i];
        if (op->kind != CUBE_SEND || op->last_hop == CUBE_NONE)
            continue;
        uint32_t hops = 0;
        for (uint32_t h = op->last_hop; h != CUBE_NONE; h = trace->hops.at[h].previous)
            hops += !flows || trace->hops.at[h].hop.sets_beta; /* one path of a spread flow */
        detours +=
            hops > graph->distance(graph, cs_node_of(&trace->job->placement, trace->steps.at[op->step].rank),
                                   cs_node_of(&trace->job->placement, op->peer));
    }
    return detours;
}

typedef struct vertex_list {
    cs_string text;
    size_t count;
} vertex_list;

static void add_list_item(const cs_inspection *run, vertex_list *items, cube_node vertex, cube_node other)
{
    if (items->count++ < MAX_LISTED)
        cs_add_format(run->scope, &items->text, "%s%s%s%s", items->count > 1 ? ", " : "",
                      cs_get_node_label(run, vertex), other == CUBE_NONE ? "" : "-",
                      other == CUBE_NONE ? "" : cs_get_node_label(run, other));
}

static void write_vertex_list(const cs_inspection *run, const char *heading, const vertex_list *items)
{
    if (!items->count)
        return;
    fprintf(run->out, "\n%s\n  ", heading);
    cube_write_text(run->out, items->text.at, CUBE_NO_MARKUP);
    if (items->count > MAX_LISTED)
        fprintf(run->out, " and %zu more", items->count - MAX_LISTED);
    putc('\n', run->out);
}

static void write_failures(const cs_inspection *run)
{
    cs_network *network = run->trace.job->network;
    const cube_graph *graph = network->graph;
    vertex_list down = {};
    vertex_list failed = {};
    for (cube_node vertex = 0; vertex < cube_vertices(graph); vertex++) {
        bool is_down = cs_is_down(network, vertex);
        if (is_down)
            add_list_item(run, &down, vertex, CUBE_NONE);
        uint32_t count =
            network->damaged[vertex] && !is_down ? graph->neighbours(graph, vertex, network->neighbours) : 0;
        for (const cube_node *other = network->neighbours; other < network->neighbours + count; other++)
            if (vertex < *other && cs_has_failed(network, vertex, *other) && !cs_is_down(network, *other))
                add_list_item(run, &failed, vertex, *other);
    }
    write_vertex_list(run, "Down", &down);
    write_vertex_list(run, "Failed links", &failed);
    if (graph->distance)
        fprintf(run->out, "  Messages that take a longer way: %" PRIu64 "\n",
                count_detours(&run->trace, graph));
}

static void write_deadlock(const cs_inspection *run)
{
    const cs_trace *trace = &run->trace;
    cs_waits waits = cs_find_waits(trace);
    fputs("\nDeadlock: nothing more can happen\n", run->out);
    cs_text_table table = {};
    CS_ADD_ROW(run, &table, "node", "stuck in", "waits for", "to", "");
    for (size_t i = 0; i < CUBE_MIN(waits.count, MAX_LISTED); i++) {
        const cs_wait *wait = &waits.at[i];
        const cs_traced_op *op = &trace->ops.at[wait->op];
        const cs_traced_step *step = &trace->steps.at[op->step];
        CS_ADD_ROW(run, &table, cs_get_rank_label(run, wait->rank),
                   cs_format_step_name(run->scope, trace->plan, step->rank, step->lane, step->index),
                   wait->peer == CUBE_ANY ? "any node" : cs_get_rank_label(run, wait->peer),
                   op->kind == CUBE_SEND ? "receive" : "send", wait->in_cycle ? "in a cycle" : "");
    }
    cs_write_table(run, &table);
    if (waits.count > MAX_LISTED)
        fprintf(run->out, "(%zu more are left out)\n", waits.count - MAX_LISTED);
}

static void write_phases(cs_inspection *run)
{
    const cs_task_lanes *phases = run->trace.job->task_lanes;
    cs_overlap overlap = cs_find_overlap(&run->trace);
    const char *unit = cs_get_display_unit(run).name;
    fprintf(run->out, "\nPhases%s%s\n", *unit ? ", with times in " : "", unit);
    cs_text_table table = {};
    CS_ADD_ROW(run, &table, "phase", "runs", "times", "first start", "last end", "not hidden");
    for (size_t i = 0; i < phases->graph->count; i++) {
        const cs_task *phase = &phases->graph->tasks[i];
        const cs_job *job = phases->instances.at[phases->last_instance[i]].job;
        const cs_protocol *protocol = job ? job->choice.protocol : nullptr;
        cs_period period = overlap.tasks[i];
        const char *row[] = {
            phase->name,
            job ? cube_format(run->scope, "%s%s%s", job->choice.algorithm->entry->name, protocol ? " " : "",
                              protocol ? protocol->name : "")
                : "work",
            phase->iteration_count > 1 ? cube_format(run->scope, "%u", phase->iteration_count) : "",
            period.start < 0 ? "-" : cs_format_display_time(run, period.start),
            period.end < 0 ? "-" : cs_format_display_time(run, period.end),
            job ? cs_format_display_time(run, overlap.exposed[i]) : ""};
        cs_add_cells(run, &table, row, CUBE_COUNT(row));
    }
    cs_write_table(run, &table);
    fprintf(
        run->out,
        "\n  Communication is hidden while its rank runs a phase of work. The table gives the worst rank's.\n"
        "  Over all phases, rank %u communicates for %s, of which no computing hides %s (%.1f%% of the "
        "run).\n",
        overlap.rank, cs_format_display_time(run, overlap.communicating),
        cs_format_display_time(run, overlap.max_exposed),
        100 * (double)overlap.max_exposed / fmax(1, (double)run->trace.outcome.time));
}

void cs_write_explanation(cs_inspection *run)
{
    const cs_outcome *outcome = &run->trace.outcome;
    write_summary(run);
    if (outcome->error.status == CUBE_DEADLOCK)
        write_deadlock(run);
    if (run->trace.job->network->damaged)
        write_failures(run);
    if (outcome->error.status == CUBE_OK && run->trace.job->task_lanes)
        write_phases(run);
    if (outcome->error.status == CUBE_OK)
        cs_write_critical_path(run);
    if (outcome->error.status == CUBE_OK && outcome->hops)
        write_links(run);
    if (outcome->error.status == CUBE_OK)
        cs_write_bound(run);
    if (outcome->messages)
        cs_write_messages(run);
    if (outcome->messages || run->namer)
        cs_write_node_contents(run);
}
