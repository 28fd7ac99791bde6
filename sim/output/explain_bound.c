/* Explains which links determine the lower bound. */
#include "output/explain_bound.h"
#include "analysis/bottleneck.h"
#include "analysis/bound.h"
#include "output/explain_table.h"
#include "output/inspection_labels.h"
#include "util/sort.h"
#include "util/text.h"

constexpr int MAX_LISTED = 8;

static const char *format_rate(const cs_inspection *run, double rate)
{
    if (!run->trace.job->job.seconds)
        return cube_format(run->scope, "%.5g", rate);
    cs_unit unit = cs_select_rate_unit(rate);
    return cube_format(run->scope, "%.5g %s", rate / unit.size, unit.name);
}

/* Lists the edges whose two links have any weight, the heaviest first. */
static void write_edges(const cs_inspection *run, const cube_channels *network, double *weights, bool shares)
{
    cs_keyed_array edges = {};
    const uint32_t *reverse_links = cs_find_reverse_links(run->scope, network);
    for (uint32_t link = 0; link < network->links; link++) {
        if (link >= reverse_links[link])
            continue;
        weights[link] += weights[reverse_links[link]];
        if (weights[link] > 0)
            *CUBE_APPEND(run->scope, edges) = (cs_keyed){~cs_real_key(weights[link]), link};
    }
    cs_sort(run->scope, &edges, &(cs_keyed_array){});
    cs_text_table table = {};
    CS_ADD_ROW(run, &table, "links to upgrade", "rate", "weight");
    for (size_t i = 0; i < CUBE_MIN(edges.count, MAX_LISTED); i++) {
        const cube_channel *link = &network->at[edges.at[i].value];
        CS_ADD_ROW(run, &table,
                   cube_format(run->scope, "%s - %s", cs_get_node_label(run, link->to),
                               cs_get_node_label(run, link->from)),
                   format_rate(run, 1 / cs_get_link(run->trace.job->network, link->from, link->to).mu),
                   shares ? cube_format(run->scope, "%.1f%%", 100 * weights[edges.at[i].value]) : "");
    }
    putc('\n', run->out);
    cs_write_table(run, &table);
    if (edges.count > MAX_LISTED)
        fprintf(run->out, "(%zu more are left out)\n", edges.count - MAX_LISTED);
}

/* Names the nodes of the side that has fewer. */
static const char *format_smaller_side(const cs_inspection *run, const bool *inside)
{
    cube_node nodes = run->trace.job->job.graph->nodes;
    cube_node count = 0;
    for (cube_node node = 0; node < nodes; node++)
        count += inside[node];
    bool side = count <= nodes - count;
    count = side ? count : nodes - count;
    cs_string text = {};
    cs_add_text(run->scope, &text, count == 1 ? "node " : "nodes ");
    for (cube_node node = 0, listed = 0; node < nodes && listed < MAX_LISTED; node++)
        if (inside[node] == side)
            cs_add_format(run->scope, &text, "%s%s", listed++ ? ", " : "", cs_get_node_label(run, node));
    if (count > MAX_LISTED)
        cs_add_format(run->scope, &text, " and %u more", count - MAX_LISTED);
    return text.at;
}

static void write_cut(const cs_inspection *run, const cube_channels *network, cs_bottleneck cut)
{
    double *crosses = CUBE_NEW(run->scope, double, network->links);
    size_t count = 0;
    for (uint32_t link = 0; link < network->links; link++) {
        if (cut.inside[network->at[link].to] && !cut.inside[network->at[link].from]) {
            crosses[link] = cs_get_link_rate(network, link);
            count++;
        }
    }
    fputs("  It is set by the cut between the rest of the network and ", run->out);
    cube_write_text(run->out, format_smaller_side(run, cut.inside), CUBE_NO_MARKUP);
    fprintf(run->out, ".\n  %.0f block%s must cross it one way, over %zu link%s with a total rate of %s%s.\n",
            cut.blocks, cut.blocks == 1 ? "" : "s", count, count == 1 ? "" : "s",
            format_rate(run, cut.blocks / cut.time), run->trace.job->job.seconds ? "" : " (1/μ for each)");
    fputs("  Other cuts may be as tight.\n", run->out);
    write_edges(run, network, crosses, false);
}

static void write_lengths(const cs_inspection *run, const cube_channels *network, double *lengths)
{
    double volume = 0;
    for (uint32_t link = 0; link < network->links; link++)
        volume += lengths[link] *= cs_get_link_rate(network, link);
    for (uint32_t link = 0; link < network->links; link++) /* omit links of negligible weight */
        lengths[link] = lengths[link] * network->links > volume / 10 ? lengths[link] / volume : 0;
    fputs("  No one cut sets it: the links are too few for the distances that the blocks must go.\n"
          "  A link's weight is its share in that.\n",
          run->out);
    write_edges(run, network, lengths, true);
}

/* Returns false, and writes nothing, if the bottleneck's time is below `bound`. */
static bool write_bottleneck(const cs_inspection *run, double bound)
{
    const cs_job *job = run->trace.job;
    cube_channels network;
    cs_bottleneck found = cs_find_bottleneck(run->scope, job, &network);
    if (found.time * (double)job->job.size < bound * (1 - 1e-9))
        return false;
    if (found.lengths)
        write_lengths(run, &network, found.lengths);
    else
        write_cut(run, &network, found);
    return true;
}

void cs_write_bound(const cs_inspection *actual_run)
{
    cs_job best_case = cs_apply_best_protocol(actual_run->trace.job);
    cs_inspection best_case_run = *actual_run;
    const cs_inspection *run = &best_case_run;
    const cs_job *job = best_case_run.trace.job = &best_case;
    double bound = cs_get_lower_bound(job);
    if (!(bound > 0))
        return;
    fputs("\nLower bound\n", run->out);
    if (cube_bandwidth_bound(&job->job) < bound) {
        fputs("  At this size it is set by distance: the first packet's way to the farthest rank.\n",
              run->out);
        return;
    }
    bool is_searchable = cs_can_find_bottleneck(job);
    if (is_searchable && write_bottleneck(run, bound))
        return;
    if (job->job.one_port)
        fputs("  It is set by what the nodes' ports can carry.\n", run->out);
    else if (is_searchable && job->job.goal.collective == CUBE_ALLREDUCE)
        fputs("  It is set by all the ranks' links together, which must carry the vector 2(k-1) times.\n",
              run->out);
    else
        fputs("  It is set by a count of the links' rates, without a full search for the tightest cut.\n",
              run->out);
}
