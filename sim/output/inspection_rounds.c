#include "output/inspection_rounds.h"

#include <string.h>

cs_keyed_array cs_sort_sends_by_round(const cs_inspection *run)
{
    const cs_trace *trace = &run->trace;
    cs_keyed_array sends = {};
    for (size_t i = 0; i < trace->ops.count; i++) {
        const cs_traced_op *op = &trace->ops.at[i];
        if (op->kind == CUBE_SEND &&
            op->peer < trace->plan->ranks) /* any other has ended the run with an error */
            *CUBE_APPEND(run->scope, sends) =
                (cs_keyed){cs_pair(run->rounds.of_op[i], trace->steps.at[op->step].rank), i};
    }
    cs_sort(run->scope, &sends, &(cs_keyed_array){});
    return sends;
}

cs_block_name cs_name_payload(const cs_inspection *run, uint32_t send)
{
    cube_range payloads = run->contents.payloads[send];
    return cs_name_cells(run->namer, payloads.count ? run->contents.carried.at + payloads.first : nullptr,
                         payloads.count, payloads.count);
}

cs_block_name *cs_name_contents_by_round(const cs_inspection *run)
{
    const cs_contents *contents = &run->contents;
    cs_keyed_array changes = {};
    for (size_t i = 0; i < contents->changes.count; i++)
        *CUBE_APPEND(run->scope, changes) =
            (cs_keyed){cs_pair(contents->changes.at[i].rank, contents->changes.at[i].round), i};
    cs_sort(run->scope, &changes, &(cs_keyed_array){});
    cs_block_name *names =
        CUBE_NEW(run->scope, cs_block_name, ((size_t)run->rounds.count + 1) * contents->ranks);
    cs_content *cells = CUBE_NEW(run->scope, cs_content, contents->cells);
    size_t next = 0;
    for (cube_rank rank = 0; rank < contents->ranks; rank++) {
        memset(cells, 0, contents->cells * sizeof *cells);
        cs_block_name name = {""};
        for (uint32_t round = 0; round <= run->rounds.count; round++) {
            size_t first = next;
            for (; next < changes.count && changes.at[next].key == cs_pair(rank, round); next++)
                cells[contents->changes.at[changes.at[next].value].cell] =
                    contents->changes.at[changes.at[next].value].content;
            if (next > first)
                name = cs_name_cells(run->namer, cells, contents->cells, contents->own_cells);
            names[(size_t)round * contents->ranks + rank] = name;
        }
        cube_poll(run->scope, 0);
    }
    return names;
}
