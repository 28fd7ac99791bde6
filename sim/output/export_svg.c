/* A run as SVG: a panel for the start, and one for each round. */
#include "output/export_svg.h"
#include "analysis/waits.h"
#include "output/export_svg_canvas.h"
#include "output/inspection_labels.h"
#include "output/inspection_rounds.h"
#include "output/report_caption.h"
#include "util/text.h"

#include <math.h>

constexpr int NOTE_WIDTH = 110;
constexpr int MAX_LINES = 2;
constexpr int MAX_PLAIN_EDGES = 150;
constexpr int MIN_EXCHANGE_PEERS = 3;

/* How far each of two opposite arrows lies from its edge. */
constexpr double ARROW_OFFSET = 4.5;

/* A link that is used in a round. */
typedef struct arrow {
    uint32_t round;
    cube_node from, to;
    const char *label;
    cs_arc arc;
    bool is_bidirectional;     /* the other direction is used too */
    bool has_sender_label;     /* its label is on its sender's corner, and serves all the sender's arrows */
    cs_point2d label_position; /* NaN if every candidate position is occupied */
} arrow;

typedef struct box {
    cs_point2d centre, half;
} box;

/* The text under a node's name. */
typedef struct node_text {
    const char *lines[MAX_LINES];
    size_t count;
} node_text;

typedef struct picture {
    const cs_inspection *run;
    cs_canvas canvas;
    uint32_t rounds;          /* that are drawn */
    size_t max_width;         /* of a line or a label, in characters */
    CUBE_ARRAY(arrow) arrows; /* by round */
    node_text *node_texts;    /* by round and rank; nullptr without contents */
    size_t unlabelled;
    bool has_amounts, has_sender_labels;
} picture;

static const char *abbreviate_name(picture *self, cs_block_name name, size_t max_width)
{
    const char *text = cs_abbreviate_name(self->run->scope, name, max_width);
    self->has_amounts |= text != name.text;
    return text;
}

static node_text wrap_name(picture *self, cs_block_name name)
{
    const char *text = name.text;
    for (size_t cut = strlen(text); cs_text_width(text) > self->max_width && cut-- > 0;) {
        char *first = text[cut] == ' ' || text[cut] == ','
                          ? cube_format(self->run->scope, "%.*s", (int)cut + (text[cut] == ','), text)
                          : nullptr;
        if (cs_text_width(text + cut + 1) > self->max_width)
            break;
        if (first && cs_text_width(first) <= self->max_width)
            return (node_text){{first, text + cut + 1}, 2};
    }
    return (node_text){{abbreviate_name(self, name, self->max_width)}, *text != '\0'};
}

/* Without blocks to name: the phase that these hops share, if they do, and their number. */
static const char *format_count_label(const cs_inspection *run, const cs_keyed *hops, size_t count)
{
    const cs_trace *trace = &run->trace;
    const char *phase = nullptr;
    for (size_t i = 0; i < count; i++) {
        const char *own =
            cs_get_phase_label(run, &trace->steps.at[trace->ops.at[trace->hops.at[hops[i].value].op].step]);
        phase = !phase || phase == own ? own : "";
    }
    return count > 1 ? cube_format(run->scope, "%s×%zu", phase, count) : phase;
}

static void find_arrows(picture *self)
{
    const cs_inspection *run = self->run;
    const cs_trace *trace = &run->trace;
    cs_keyed_array hops = {};
    for (size_t i = 0; i < trace->hops.count; i++) {
        const cs_traced_hop *hop = &trace->hops.at[i];
        *CUBE_APPEND(run->scope, hops) =
            (cs_keyed){cs_pair(run->rounds.of_op[hop->op], hop->hop.from << 16 | hop->hop.to), i};
    }
    cs_sort(run->scope, &hops, &(cs_keyed_array){});
    CUBE_ARRAY(cs_content) payloads = {};
    for (size_t first = 0, end = 0; first < hops.count; first = end) {
        for (payloads.count = 0; end < hops.count && hops.at[end].key == hops.at[first].key; end++) {
            cube_range carried =
                run->namer ? run->contents.payloads[trace->hops.at[hops.at[end].value].op] : (cube_range){};
            for (uint32_t i = 0; i < carried.count; i++)
                *CUBE_APPEND(run->scope, payloads) = run->contents.carried.at[carried.first + i];
        }
        const cs_hop *hop = &trace->hops.at[hops.at[first].value].hop;
        const char *label =
            run->namer
                ? abbreviate_name(self,
                                  cs_name_cells(run->namer, payloads.at, payloads.count, payloads.count),
                                  self->max_width)
                : format_count_label(run, hops.at + first, end - first);
        *CUBE_APPEND(run->scope, self->arrows) =
            (arrow){(uint32_t)(hops.at[first].key >> 32), hop->from, hop->to, label};
    }
}

static void create_canvas(picture *self)
{
    const cs_inspection *run = self->run;
    size_t lines = 0;
    double line_width = 0;
    double label_width = 0;
    size_t count = run->namer ? ((size_t)run->rounds.count + 1) * run->contents.ranks : 0;
    const cs_block_name *names = count ? cs_name_contents_by_round(run) : nullptr;
    self->node_texts = count ? CUBE_NEW(run->scope, node_text, count) : nullptr;
    for (size_t i = 0; i < count; i++) {
        node_text *content = &self->node_texts[i];
        *content = wrap_name(self, names[i]);
        lines = CUBE_MAX(lines, content->count);
        for (size_t line = 0; line < content->count; line++)
            line_width = fmax(line_width, cs_estimate_text_width(content->lines[line]));
    }
    for (size_t i = 0; i < self->arrows.count; i++)
        label_width = fmax(label_width, cs_estimate_text_width(self->arrows.at[i].label));
    self->canvas = cs_new_canvas(run, lines, line_width, label_width);
}

static bool boxes_overlap(box a, box b)
{
    return fabs(a.centre.x - b.centre.x) < a.half.x + b.half.x + 1 &&
           fabs(a.centre.y - b.centre.y) < a.half.y + b.half.y + 1;
}

static cs_point2d get_label_half_size(const arrow *self)
{
    return (cs_point2d){cs_estimate_text_width(self->label) * 0.47 + 4, CS_LINE_HEIGHT / 2};
}

/* On the arrow, or beside it if there is another the other way. */
static box get_label_box(const arrow *self, double t)
{
    box label = {cs_evaluate_arc(&self->arc, t), get_label_half_size(self)};
    cs_point2d ahead = cs_evaluate_arc(&self->arc, t + 0.01);
    cs_point2d right = {label.centre.y - ahead.y, ahead.x - label.centre.x};
    double square = right.x * right.x + right.y * right.y;
    double shift = self->is_bidirectional && square > 0
                       ? (fabs(right.x) * label.half.x + fabs(right.y) * label.half.y) / square
                       : 0;
    label.centre = (cs_point2d){label.centre.x + right.x * shift, label.centre.y + right.y * shift};
    return label;
}

static box get_bounding_box(const cs_arc *arc)
{
    cs_point2d min = arc->from;
    cs_point2d max = min;
    cs_expand_bounds(&min, &max, arc->control);
    cs_expand_bounds(&min, &max, arc->to);
    return (box){cs_interpolate(min, max, 0.5), {(max.x - min.x) / 2, (max.y - min.y) / 2}};
}

/* Counts the sample points of other arrows that `label` would cover. */
static size_t count_occluded_samples(box label, const arrow *own, const arrow *arrows, size_t count)
{
    constexpr int SAMPLE_COUNT = 24;
    constexpr int MAX_AVOIDED_ARROWS = 200; /* with more arrows, every position covers some */
    size_t occluded = 0;
    if (count > MAX_AVOIDED_ARROWS)
        return 0;
    for (const arrow *other = arrows; other < arrows + count; other++) {
        if (other == own || !boxes_overlap(label, get_bounding_box(&other->arc)))
            continue;
        for (int i = 0; i <= SAMPLE_COUNT; i++)
            occluded +=
                boxes_overlap(label, (box){cs_evaluate_arc(&other->arc, (double)i / (double)SAMPLE_COUNT)});
    }
    return occluded;
}

/* Greedily gives each label the position on its arrow that overlaps no box or label and occludes other arrows
 * least. */
static void position_labels(picture *self, arrow *arrows, size_t count)
{
    static const double arc_parameters[] = {0.45, 0.35, 0.55, 0.27, 0.65, 0.2, 0.73, 0.13, 0.8, 0.07};
    const cs_layout *layout = &self->canvas.layout;
    const cs_view *view = &self->canvas.view;
    CUBE_ARRAY(box) occupied = {};
    for (cube_node v = 0; v < cube_vertices(layout->graph); v++)
        *CUBE_APPEND(self->run->scope, occupied) = (box){
            cs_scale_point(view, layout->at[v]), v < layout->graph->nodes ? view->node : view->switch_box};
    for (arrow *next = arrows; next < arrows + count; next++) {
        if (next->has_sender_label)
            continue;
        box best = {{NAN, NAN}};
        size_t min_occluded = SIZE_MAX;
        for (size_t p = 0; *next->label && min_occluded && p < CUBE_COUNT(arc_parameters); p++) {
            box label = get_label_box(next, arc_parameters[p]);
            size_t other = 0;
            while (other < occupied.count && !boxes_overlap(label, occupied.at[other]))
                other++;
            size_t occluded =
                other == occupied.count ? count_occluded_samples(label, next, arrows, count) : SIZE_MAX;
            best = occluded < min_occluded ? label : best;
            min_occluded = CUBE_MIN(min_occluded, occluded);
        }
        next->label_position = best.centre;
        if (min_occluded != SIZE_MAX)
            *CUBE_APPEND(self->run->scope, occupied) = best;
        self->unlabelled += *next->label && min_occluded == SIZE_MAX;
        cube_poll(self->run->scope, 0);
    }
    cube_release(self->run->scope, occupied.at);
}

/* If a node exchanges the same blocks with many peers, replaces the labels of its arrows by one on the node.
 * `arrows` are those of one sender. */
static void merge_exchange_labels(picture *self, arrow *arrows, size_t count)
{
    bool is_uniform =
        count >= MIN_EXCHANGE_PEERS && *arrows->label && arrows->from < self->canvas.layout.graph->nodes;
    for (size_t i = 0; i < count; i++)
        is_uniform &= arrows[i].is_bidirectional && strcmp(arrows[i].label, arrows->label) == 0;
    for (size_t i = 0; is_uniform && i < count; i++) {
        cs_point2d node = cs_scale_point(&self->canvas.view, self->canvas.layout.at[arrows->from]);
        arrows[i].has_sender_label = self->has_sender_labels = true;
        arrows[i].label_position =
            (cs_point2d){i ? NAN : node.x - self->canvas.view.node.x, node.y - self->canvas.view.node.y - 5};
    }
}

static void position_arrows(picture *self)
{
    arrow *arrows = self->arrows.at;
    for (size_t first = 0, end = 0; first < self->arrows.count; first = end) {
        cs_map used = {};
        for (; end < self->arrows.count && arrows[end].round == arrows[first].round; end++)
            *cs_map_at(self->run->scope, &used, cs_pair(arrows[end].from, arrows[end].to)) = 1;
        for (arrow *next = arrows + first; next < arrows + end; next++)
            next->is_bidirectional = cs_map_get(&used, cs_pair(next->to, next->from));
        for (size_t own = first, after = first; own < end; own = after) {
            while (after < end && arrows[after].from == arrows[own].from)
                after++;
            merge_exchange_labels(self, arrows + own, after - own);
        }
        for (arrow *next = arrows + first; next < arrows + end; next++) {
            next->arc =
                cs_get_visible_arc(&self->canvas.layout, &self->canvas.view, next->from, next->to,
                                   next->is_bidirectional && !next->has_sender_label ? ARROW_OFFSET : 0);
        }
        position_labels(self, arrows + first, end - first);
    }
}

static void draw_edges(const picture *self)
{
    for (size_t i = 0; i < self->canvas.layout.edges.count; i++)
        cs_draw_edge(&self->canvas, &self->canvas.layout.edges.at[i],
                     self->canvas.layout.edges.count > MAX_PLAIN_EDGES ? "class=\"edge faint\""
                                                                       : "class=\"edge\"");
}

static void draw_vertices(const picture *self, uint32_t round)
{
    const cs_inspection *run = self->run;
    const cs_job *job = run->trace.job;
    for (cube_node vertex = 0; vertex < cube_vertices(job->job.graph); vertex++) {
        cube_rank rank = vertex < job->job.graph->nodes ? cs_rank_of(&job->placement, vertex) : CUBE_NONE;
        node_text content = rank != CUBE_NONE && self->node_texts
                                ? self->node_texts[(size_t)round * run->contents.ranks + rank]
                                : (node_text){};
        cs_node_style node_style =
            rank == CUBE_NONE                                                              ? CS_IDLE
            : !content.count                                                               ? CS_EMPTY
            : run->contents.completion[rank].round <= round && !cube_row_failed(&run->row) ? CS_COMPLETE
                                                                                           : CS_HOLDING;
        cs_draw_vertex(&self->canvas, vertex, node_style, content.lines, content.count);
    }
}

static void draw_label(const picture *self, const arrow *labelled)
{
    cs_point2d at = labelled->label_position;
    cs_point2d half = get_label_half_size(labelled);
    if (isnan(at.x))
        return;
    fprintf(self->run->out,
            "<rect class=\"label\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" rx=\"4\"/>\n",
            at.x - half.x, at.y - half.y, 2 * half.x, 2 * half.y);
    cs_draw_text(&self->canvas, (cs_point2d){at.x, at.y + 5.3}, "class=\"blocks\"", labelled->label);
}

static const char *format_round_times(const cs_inspection *run, uint32_t round)
{
    cs_ticks start = CS_LAST_TICK;
    cs_ticks end = -1;
    for (size_t i = 0; i < run->trace.hops.count; i++) {
        const cs_traced_hop *hop = &run->trace.hops.at[i];
        if (run->rounds.of_op[hop->op] == round) {
            bool flows = run->trace.job->job.switching == CUBE_FLOW; /* whose start-ups come before `start` */
            start = CUBE_MIN(start, flows ? hop->hop.queued : hop->hop.start);
            end = cs_max_ticks(end, hop->hop.arrival);
        }
    }
    const char *unit = cs_get_display_unit(run).name;
    return end < 0 ? ""
                   : cube_format(run->scope, "time %s to %s%s%s", cs_format_display_time(run, start),
                                 cs_format_display_time(run, end), *unit ? " " : "", unit);
}

static void draw_rounds(const picture *self)
{
    const cs_inspection *run = self->run;
    size_t end = 0;
    for (uint32_t round = self->node_texts || !self->rounds ? 0 : 1, panel = 0; round <= self->rounds;
         round++) {
        cs_begin_panel(&self->canvas, panel++, round ? cube_format(run->scope, "Round %u", round) : "Start",
                       format_round_times(run, round));
        draw_edges(self);
        size_t first = end;
        for (; end < self->arrows.count && self->arrows.at[end].round == round; end++)
            cs_draw_arrow(&self->canvas, self->arrows.at[end].arc, "message");
        draw_vertices(self, round);
        for (; first < end; first++)
            draw_label(self, &self->arrows.at[first]);
        cs_end_panel(&self->canvas);
    }
}

static void draw_deadlock(const picture *self, size_t panel)
{
    const cs_inspection *run = self->run;
    const cs_placement *placement = &run->trace.job->placement;
    cs_waits waits = cs_find_waits(&run->trace);
    cs_begin_panel(&self->canvas, panel, "Deadlock", "who waits for whom");
    draw_edges(self);
    for (size_t i = 0; i < waits.count; i++) {
        const cs_wait *wait = &waits.at[i];
        if (wait->peer != CUBE_ANY && wait->peer != wait->rank)
            cs_draw_arrow(&self->canvas,
                          cs_get_visible_arc(&self->canvas.layout, &self->canvas.view,
                                             cs_node_of(placement, wait->rank),
                                             cs_node_of(placement, wait->peer), ARROW_OFFSET),
                          wait->in_cycle ? "cycle" : "wait");
    }
    draw_vertices(self, run->rounds.count);
    cs_end_panel(&self->canvas);
}

/* Reflows `text` to NOTE_WIDTH columns. */
static char *wrap_paragraph(cube_scope *scope, char *text)
{
    cs_string lines = {};
    size_t width = 0;
    for (const char *word = text; *word; word += strspn(word, " \n")) {
        size_t length = strcspn(word, " \n");
        bool wraps = width + length > NOTE_WIDTH;
        cs_add_format(scope, &lines, "%s%.*s", wraps ? "\n" : width ? " " : "", (int)length, word);
        width = (wraps ? 0 : width + 1) + length;
        word += length;
    }
    return lines.at;
}

static char *format_notes(const picture *self)
{
    const cs_inspection *run = self->run;
    cs_string text = {};
    if (run->namer)
        cs_add_format(run->scope, &text,
                      "Arrows name the blocks that they carry. A node shows what it holds after the round, "
                      "and is dark once it has its result. %s",
                      cs_describe_notation(run->namer));
    else
        cs_add_format(run->scope, &text,
                      "Arrows are the links in use, with the number of messages if there are several. No "
                      "blocks are named, because %s.",
                      run->contents.omission_reason);
    if (self->has_sender_labels)
        cs_add_text(run->scope, &text, " A label on a node's corner is what it sends on all its arrows.");
    if (self->has_amounts)
        cs_add_text(run->scope, &text, " Where the names are too long, the amount is given.");
    if (self->unlabelled)
        cs_add_format(run->scope, &text, " There was no room for %zu of the labels.", self->unlabelled);
    if (run->trace.job->network->damaged)
        cs_add_text(run->scope, &text, " What has failed is dashed in red.");
    if (strcmp(cube_row_text(&run->row, "status"), "ok") != 0)
        cs_add_format(run->scope, &text, " The run ended in %s: %s.", cube_row_text(&run->row, "status"),
                      cube_row_text(&run->row, "note"));
    return wrap_paragraph(run->scope, text.at);
}

void cs_write_svg(cs_inspection *run)
{
    picture self = {run, .max_width = run->trace.job->job.graph->nodes > 16 ? 10 : 12};
    find_arrows(&self);
    create_canvas(&self);
    position_arrows(&self);
    bool is_deadlocked = run->trace.outcome.error.status == CUBE_DEADLOCK;
    self.rounds = !is_deadlocked      ? run->rounds.count
                  : self.arrows.count ? self.arrows.at[self.arrows.count - 1].round
                                      : 0;
    size_t panels = CUBE_MAX(1, self.rounds + (self.node_texts != nullptr));
    cs_begin_canvas(&self.canvas, panels + is_deadlocked, cube_row_text(&run->row, "title"),
                    cube_format(run->scope, "%s", cs_format_caption(run->scope, &run->row, NOTE_WIDTH)),
                    format_notes(&self));
    draw_rounds(&self);
    if (is_deadlocked)
        draw_deadlock(&self, panels);
    cs_end_canvas(&self.canvas);
}
