/* A run as one HTML file: the page, style and script of page/, and the run as JSON. page/run.js says what the
 * JSON holds. */
#include "output/export_html.h"
#include "analysis/critical.h"
#include "analysis/overlap.h"
#include "analysis/waits.h"
#include "output/export_svg_canvas.h"
#include "output/inspection_labels.h"
#include "output/inspection_rounds.h"
#include "output/report_caption.h"
#include "output/text_json.h"
#include "plugin/collective.h"
#include "util/string_table.h"

#include <inttypes.h>

static const unsigned char page_body[] = {
#embed "page/body.html" suffix(, 0)
};
static const unsigned char page_style[] = {
#embed "page/style.css" suffix(, 0)
};
static const unsigned char page_script[] = {
#embed "page/run.js" suffix(, )
#embed "page/network.js" suffix(, )
#embed "page/timeline.js" suffix(, )
#embed "page/details.js" suffix(, )
#embed "page/player.js" suffix(, )
    0};

constexpr int MAX_TILES = 256;
constexpr int MAX_NAMED_CELLS = 1 << 26;

typedef struct page {
    cs_inspection *run;
    FILE *out;
    cs_layout layout;
    cs_string_table *texts; /* names of blocks, which repeat */
    cs_string buffer;
    uint32_t *message_indices; /* for each send, its index in the page's message list */
    bool needs_comma;          /* the current JSON array is not empty */
} page;

/* Within a script element, a < could begin its end tag or a comment. */
static void write_string(page *self, const char *text)
{
    self->buffer.count = 0;
    cs_add_json_string(self->run->scope, &self->buffer, text);
    for (const char *c = self->buffer.at; *c; c++) {
        if (*c == '<')
            fputs("\\u003c", self->out);
        else
            putc(*c, self->out);
    }
}

static void write_field(page *self, const char *name, const char *text)
{
    fprintf(self->out, ",\n\"%s\":", name);
    write_string(self, text);
}

static void begin_list(page *self, const char *name)
{
    fprintf(self->out, ",\n\"%s\":[", name);
    self->needs_comma = false;
}

static void begin_item(page *self)
{
    fputs(self->needs_comma ? ",\n" : "", self->out);
    self->needs_comma = true;
}

static void write_time(const page *self, const char *before, cs_ticks time)
{
    char text[CS_NUMBER_SIZE];
    const cs_inspection *run = self->run;
    fputs(before, self->out);
    fputs(time < 0
              ? "null"
              : cs_real_text(cs_get_time(&run->trace.outcome.clock, time) / cs_get_display_unit(run).size, 10,
                             text),
          self->out);
}

static uint32_t intern_text(page *self, cs_block_name name)
{
    return cs_intern_string(self->texts, name.text, strlen(name.text));
}

/* A block takes the colour of the node that it is for, or else of the one that it came from. */
static int get_colour_index(const page *self, cs_content content)
{
    const cs_sets *sets = &self->run->contents.sets;
    cs_set set = content.target ? content.target : content.origins;
    bool reduces = cs_get_collective(self->run->trace.job->job.goal.collective)->reduces;
    return !set || (!content.target && (reduces || cs_set_size(sets, set) > 1))
               ? -1
               : (int)*cs_set_members(sets, set);
}

static void write_network(page *self)
{
    const cs_inspection *run = self->run;
    const cs_job *job = run->trace.job;
    const cs_layout *layout = &self->layout;
    fprintf(self->out, ",\n\"size\":[%.2f,%.2f]", layout->size.x, layout->size.y);
    begin_list(self, "vertices");
    for (cube_node vertex = 0; vertex < cube_vertices(job->job.graph); vertex++) {
        begin_item(self);
        fprintf(self->out, "[%.2f,%.2f,%d,%d,%d,", layout->at[vertex].x, layout->at[vertex].y,
                vertex >= job->job.graph->nodes, cs_is_down(job->network, vertex),
                (int)cs_rank_of(&job->placement, vertex));
        write_string(self, cs_get_node_label(run, vertex));
        putc(']', self->out);
    }
    putc(']', self->out);
    begin_list(self, "edges");
    for (size_t i = 0; i < layout->edges.count; i++) {
        const cs_drawn_edge *edge = &layout->edges.at[i];
        begin_item(self);
        fprintf(self->out, "[%u,%u,%.2f,%.2f,%d]", edge->from, edge->to, edge->control.x, edge->control.y,
                cs_is_edge_failed(run, edge));
    }
    putc(']', self->out);
}

static void write_messages(page *self)
{
    const cs_inspection *run = self->run;
    const cs_trace *trace = &run->trace;
    const cs_placement *placement = &trace->job->placement;
    cs_keyed_array sends = cs_sort_sends_by_round(run);
    begin_list(self, "messages");
    for (uint32_t i = 0; i < sends.count; i++) {
        uint32_t send = (uint32_t)sends.at[i].value;
        const cs_traced_op *op = &trace->ops.at[send];
        const cs_traced_step *step = &trace->steps.at[op->step];
        bool has_payload = run->namer && run->contents.payloads[send].count;
        self->message_indices[send] = i;
        begin_item(self);
        fprintf(self->out, "[%u,%u,%u,%" PRIu64 ",%u,%d", cs_node_of(placement, step->rank),
                cs_node_of(placement, op->peer), run->rounds.of_op[send], op->packets,
                has_payload ? intern_text(self, cs_name_payload(run, send)) : 0,
                has_payload
                    ? get_colour_index(self, run->contents.carried.at[run->contents.payloads[send].first])
                    : -1);
        write_time(self, ",", step->start);
        write_time(self, ",", cs_get_arrival_time(trace, op));
        if (trace->job->scenario->tasks.tasks->name)
            fprintf(self->out, ",%zu",
                    trace->job->task_lanes ? cs_get_task_index(trace->job->task_lanes, step) : 0);
        putc(']', self->out);
    }
    putc(']', self->out);
}

static void write_hops(page *self)
{
    const cs_trace *trace = &self->run->trace;
    bool flows = trace->job->job.switching == CUBE_FLOW;
    begin_list(self, "hops");
    for (size_t i = 0; i < trace->hops.count; i++) {
        const cs_hop *hop = &trace->hops.at[i].hop;
        begin_item(self);
        fprintf(self->out, "[%u,%zu", self->message_indices[trace->hops.at[i].op],
                2 * cs_find_edge_index(&self->layout, hop->from, hop->to) + (hop->from > hop->to));
        write_time(self, ",", hop->queued);
        write_time(self, ",", hop->start);
        write_time(self, ",", hop->finish);
        write_time(self, ",", hop->arrival);
        if (flows) {
            write_time(self, ",", cs_get_drain_time(trace, &trace->hops.at[i]));
            fprintf(self->out, ",%d", hop->is_bottleneck);
            const cs_traced_op *predecessor =
                hop->behind == CUBE_NONE ? nullptr : &trace->ops.at[hop->behind];
            write_time(self, ",",
                       predecessor
                           ? cs_max_ticks(hop->queued, trace->hops.at[predecessor->last_hop].hop.finish)
                           : hop->queued);
        }
        putc(']', self->out);
    }
    putc(']', self->out);
}

static void write_computing(page *self)
{
    const cs_trace *trace = &self->run->trace;
    begin_list(self, "computing");
    for (size_t i = 0; i < trace->steps.count; i++) {
        const cs_traced_step *step = &trace->steps.at[i];
        for (int combining = 0; combining < 2; combining++) {
            cs_ticks length = combining ? step->combining : step->compute;
            if (!length || (combining && step->end < 0))
                continue;
            begin_item(self);
            fprintf(self->out, "[%u", cs_node_of(&trace->job->placement, step->rank));
            write_time(self, ",", combining ? step->end - length : step->start);
            write_time(self, ",", combining ? step->end : step->start + length);
            putc(']', self->out);
        }
    }
    putc(']', self->out);
}

static void write_critical_path(page *self)
{
    cs_trace *trace = &self->run->trace;
    cs_path path = trace->outcome.error.status == CUBE_OK ? cs_critical_path(trace) : (cs_path){};
    begin_list(self, "critical");
    for (size_t i = path.legs.count; i-- > 0;) {
        const cs_path_segment *leg = &path.legs.at[i];
        begin_item(self);
        write_time(self, "[", leg->start);
        write_time(self, ",", leg->end);
        fprintf(self->out, ",%d,%td]", (int)leg->from, leg->hop ? leg->hop - trace->hops.at : -1);
    }
    putc(']', self->out);
}

static void write_waits(page *self)
{
    const cs_trace *trace = &self->run->trace;
    const cs_placement *placement = &trace->job->placement;
    cs_waits waits = trace->outcome.error.status == CUBE_DEADLOCK ? cs_find_waits(trace) : (cs_waits){};
    begin_list(self, "waits");
    for (size_t i = 0; i < waits.count; i++) {
        const cs_wait *wait = &waits.at[i];
        begin_item(self);
        fprintf(self->out, "[%u,%d,%d,%d]", cs_node_of(placement, wait->rank),
                wait->peer == CUBE_ANY ? -1 : (int)cs_node_of(placement, wait->peer),
                trace->ops.at[wait->op].kind == CUBE_SEND, wait->in_cycle);
    }
    putc(']', self->out);
}

static void write_phases(page *self)
{
    cs_trace *trace = &self->run->trace;
    const cs_task_graph *graph = &trace->job->scenario->tasks;
    cs_period whole_run = {0, cs_max_ticks(trace->end, trace->outcome.time)};
    cs_overlap overlap = trace->job->task_lanes ? cs_find_overlap(trace) : (cs_overlap){};
    begin_list(self, "phases");
    for (size_t i = 0; i < graph->count && graph->tasks[i].name; i++) {
        begin_item(self);
        cs_period period = overlap.tasks ? overlap.tasks[i] : whole_run;
        write_time(self, "[", period.start);
        write_time(self, ",", period.end);
        putc(',', self->out);
        write_string(self, graph->tasks[i].name);
        putc(']', self->out);
    }
    putc(']', self->out);
}

/* A node is drawn as tiles: one for each block, or for each part of a single block. */
static uint32_t count_tiles(const cs_contents *contents)
{
    uint32_t blocks = contents->own_cells / contents->parts;
    return blocks > 1 ? blocks : CUBE_MIN(contents->parts, MAX_TILES);
}

static uint32_t get_tile_index(const cs_contents *contents, uint32_t cell)
{
    return (uint32_t)((uint64_t)cell * count_tiles(contents) / contents->own_cells);
}

/* A tile is full when it has all its parts, and each of them every input that a reduction combines. */
static void write_tile(const page *self, const cs_content *cells, uint32_t tile)
{
    const cs_contents *contents = &self->run->contents;
    const cube_goal *goal = &self->run->trace.job->job.goal;
    bool combines = cs_get_collective(goal->collective)->reduces || goal->collective == CUBE_BARRIER;
    uint32_t tiles = count_tiles(contents);
    uint32_t first = (uint32_t)(((uint64_t)tile * contents->own_cells + tiles - 1) / tiles);
    uint32_t end = first;
    double inputs = 0;
    cs_content shown = {};
    for (; end < contents->own_cells && get_tile_index(contents, end) == tile; end++) {
        inputs += cs_set_size(&contents->sets, cells[end].origins);
        shown = cells[end].origins ? cells[end] : shown;
    }
    fprintf(self->out, ",%u,%d,%.3g", tile, get_colour_index(self, shown),
            fmin(1, inputs / (end - first) / (combines ? goal->ranks : 1)));
}

/* The changes of one rank, in order of time. */
static void write_states(page *self, const cs_keyed_array *changes, cs_content *cells)
{
    const cs_contents *contents = &self->run->contents;
    memset(cells, 0, contents->cells * sizeof *cells);
    for (size_t first = 0, end = 0; first < changes->count; first = end) {
        for (; end < changes->count && changes->at[end].key == changes->at[first].key; end++)
            cells[contents->changes.at[changes->at[end].value].cell] =
                contents->changes.at[changes->at[end].value].content;
        write_time(self, first ? ",[" : "[", (cs_ticks)changes->at[first].key);
        fprintf(
            self->out, ",%u",
            intern_text(self, cs_name_cells(self->run->namer, cells, contents->cells, contents->own_cells)));
        for (uint32_t last = CUBE_NONE; first < end; first++) {
            uint32_t cell = contents->changes.at[changes->at[first].value].cell;
            if (cell < contents->own_cells && get_tile_index(contents, cell) != last)
                write_tile(self, cells, last = get_tile_index(contents, cell));
        }
        putc(']', self->out);
    }
}

static void write_node_contents(page *self)
{
    const cs_inspection *run = self->run;
    const cs_contents *contents = &run->contents;
    cs_keyed_array *changes = CUBE_NEW(run->scope, cs_keyed_array, contents->ranks);
    for (size_t i = 0; i < contents->changes.count; i++)
        *CUBE_APPEND(run->scope, changes[contents->changes.at[i].rank]) =
            (cs_keyed){(uint64_t)contents->changes.at[i].time, i};
    cs_content *cells = CUBE_NEW(run->scope, cs_content, contents->cells);
    cs_keyed_array spare = {};
    fprintf(self->out, ",\n\"tiles\":%u", count_tiles(contents));
    begin_list(self, "holdings");
    for (cube_rank rank = 0; rank < contents->ranks; rank++) {
        cs_sort(run->scope, &changes[rank], &spare);
        const cs_change *completion = &contents->completion[rank];
        begin_item(self);
        write_time(self, "[",
                   completion->round == CUBE_NONE || cube_row_failed(&run->row) ? -1 : completion->time);
        fputs(",[", self->out);
        write_states(self, &changes[rank], cells);
        fputs("]]", self->out);
        cube_poll(run->scope, (double)rank / contents->ranks);
    }
    putc(']', self->out);
}

static void write_run(page *self)
{
    cs_inspection *run = self->run;
    write_time(self, "{\"end\":", cs_max_ticks(run->trace.end, run->trace.outcome.time));
    write_field(self, "unit", cs_get_display_unit(run).name);
    write_field(self, "title",
                *cube_row_text(&run->row, "title") ? cube_row_text(&run->row, "title")
                                                   : cube_row_text(&run->row, "algorithm"));
    write_field(self, "caption", cs_format_caption(run->scope, &run->row, SIZE_MAX));
    static const char *const columns[] = {"status", "note", "verified", "formula"};
    for (size_t i = 0; i < CUBE_COUNT(columns); i++)
        write_field(self, columns[i], cube_row_text(&run->row, columns[i]));
    fprintf(self->out, ",\n\"flows\":%d,\"rounds\":%u", run->trace.job->job.switching == CUBE_FLOW,
            run->rounds.count);
    write_network(self);
    write_messages(self);
    write_hops(self);
    write_computing(self);
    write_critical_path(self);
    write_waits(self);
    write_phases(self);
    if (run->namer)
        write_node_contents(self);
    write_field(self, "notation",
                run->namer ? cs_describe_notation(run->namer)
                           : cube_format(run->scope, "No blocks are shown, because %s.",
                                         run->contents.omission_reason));
    begin_list(self, "texts");
    for (uint32_t i = 0; i < cs_count_strings(self->texts); i++) {
        begin_item(self);
        write_string(self, cs_get_string(self->texts, i));
    }
    fputs("]}", self->out);
}

void cs_write_html(cs_inspection *run)
{
    page self = {run, run->out, cs_compute_layout(run->scope, run->trace.job->job.graph),
                 cs_create_string_table(run->scope),
                 .message_indices = CUBE_NEW(run->scope, uint32_t, run->trace.ops.count)};
    cs_intern_string(self.texts, "", 0);
    /* A rank's whole memory is named again after each message, which bounds the size. */
    if (run->namer && run->trace.outcome.messages * run->contents.cells > MAX_NAMED_CELLS) {
        run->namer = nullptr;
        run->contents.omission_reason = "the nodes hold too many blocks or parts, which change too often";
    }
    fprintf(
        run->out,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>cubesim</title>\n"
        "<style>\n%s</style>\n%s<script id=\"run\" type=\"application/json\">\n",
        page_style, page_body);
    write_run(&self);
    fprintf(run->out, "\n</script>\n<script>\n%s</script>\n</html>\n", page_script);
}
