/* Writes the critical path as a sum of terms and as a table of legs. */
#include "output/explain_path.h"
#include "analysis/critical.h"
#include "output/explain_table.h"
#include "output/inspection_labels.h"
#include "util/text.h"

#include <inttypes.h>

constexpr int HEAD_AND_TAIL_LEGS = 16;

/* The sum has an optional term only where it is not 0. */
static const struct {
    const char *name, *meaning;
    bool optional;
} terms[CS_TERMS] = {
    [CS_BETA_TERM] = {"β", "starting a message on a link"},
    [CS_MU_TERM] = {"μ", "putting one packet on a link"},
    [CS_FLIGHT_TERM] = {"flight", "travelling along a link, which is free meanwhile"},
    [CS_COMPUTING_TERM] = {"computing", "a node's own work, and combining data"},
    [CS_WAITING_TERM] = {"waiting", "for a link, port or processor that is busy"},
    [CS_SHARING_TERM] = {"sharing", "going slower than it would alone, because other messages share a link",
                         true},
    [CS_OVERHEAD_TERM] = {"overhead", "the sender's software, for each message", true},
    [CS_SETUP_TERM] = {"setup", "before a collective's first step", true},
    [CS_LATE_TERM] = {"late", "a rank that begins after the others", true},
    [CS_JITTER_TERM] = {"jitter", "what noise added or saved", true},
};

static bool is_shown(const cs_path *path, cs_term term)
{
    return !terms[term].optional || path->terms[term];
}

static void write_sum(const cs_inspection *run, const cs_path *path)
{
    char packets[CS_NUMBER_SIZE];
    fprintf(run->out, "  time = %" PRIu64 " β + %s μ", path->startups,
            cs_integer_text(path->packets, packets));
    for (cs_term term = CS_MU_TERM + 1; term < CS_TERMS; term++)
        if (is_shown(path, term))
            fprintf(run->out, " + %s", terms[term].name);
    cs_ticks total = 0;
    for (cs_term term = 0; term < CS_TERMS; total += path->terms[term++])
        if (is_shown(path, term))
            fprintf(run->out, term ? " + %s" : "\n       = %s",
                    cs_format_display_time(run, path->terms[term]));
    const char *unit = cs_get_display_unit(run).name;
    fprintf(run->out, "\n       = %s%s%s\n\n", cs_format_display_time(run, total), *unit ? " " : "", unit);
}

static void add_leg(const cs_inspection *run, cs_text_table *table, const cs_path_segment *leg)
{
    const char *row[] = {
        cs_format_display_time(run, leg->start),
        cs_format_display_time(run, leg->end),
        cs_get_phase_label(run, leg->step),
        leg->hop ? cube_format(run->scope, "%u", run->rounds.of_op[leg->hop->op]) : "",
        leg->hop    ? cs_format_link_label(run, leg->from, leg->to)
        : leg->step ? cs_get_node_label(run, leg->from)
                    : "",
        leg->hop ? cube_format(run->scope, "%" PRIu64, leg->packets) : "",
    };
    cs_add_cells(run, table, row, CUBE_COUNT(row));
    for (cs_term term = 0; term < CS_TERMS; term++)
        CS_ADD_ROW(run, table, leg->terms[term] ? cs_format_display_time(run, leg->terms[term]) : "");
    CS_ADD_ROW(run, table,
               leg->bottleneck ? cs_format_link_label(run, leg->bottleneck->from, leg->bottleneck->to) : "");
}

static void write_legs(const cs_inspection *run, const cs_path *path)
{
    cs_text_table table = {};
    CS_ADD_ROW(run, &table, "start", "end", "phase", "round", "where", "packets");
    for (cs_term term = 0; term < CS_TERMS; term++)
        CS_ADD_ROW(run, &table, terms[term].name);
    CS_ADD_ROW(run, &table, "held back by");
    table.columns = table.cells.count;
    for (size_t i = 0; i < path->legs.count; i++) {
        if (i < HEAD_AND_TAIL_LEGS || i + HEAD_AND_TAIL_LEGS >= path->legs.count)
            add_leg(run, &table, &path->legs.at[path->legs.count - 1 - i]);
        else
            for (size_t column = 0; i == HEAD_AND_TAIL_LEGS && column < table.columns; column++)
                CS_ADD_ROW(run, &table, column ? "" : "...");
    }
    cs_write_table(run, &table);
    if (path->legs.count > (size_t)2 * HEAD_AND_TAIL_LEGS)
        fprintf(run->out, "(%zu rows in the middle are left out)\n",
                path->legs.count - (size_t)2 * HEAD_AND_TAIL_LEGS);
}

void cs_write_critical_path(cs_inspection *run)
{
    cs_path path = cs_critical_path(&run->trace);
    fputs("\nCritical path: the chain of events that the end of the run waited for\n", run->out);
    write_sum(run, &path);
    write_legs(run, &path);
    putc('\n', run->out);
    for (cs_term term = 0; term < CS_TERMS; term++)
        if (path.terms[term])
            fprintf(run->out, "  %s%*s%s\n", terms[term].name, 11 - (int)cs_text_width(terms[term].name), "",
                    terms[term].meaning);
}
