/* Read as an edge list, a file of another format would be refused with a misleading message, or misread. */
#include "other_formats.h"
#include "util/text.h"

#include <string.h>

#define BY_NETWORKX(reader)                                                                                  \
    "convert it with: python3 -c 'import networkx as nx, sys; nx.write_graphml(nx.MultiGraph(nx." reader     \
    "(sys.argv[1]).edges()), sys.argv[2])' FILE network.graphml"

static const struct {
    const char *extensions, *name, *advice;
} formats[] = {
    {"gml", "GML", BY_NETWORKX("read_gml")},
    {"dot gv", "Graphviz's DOT",
     "convert it with: gvpr 'E { printf(\"\\\"%s\\\" \\\"%s\\\"\\n\", tail.name, head.name) }' FILE > "
     "network.edges"},
    {"gexf", "GEXF", BY_NETWORKX("read_gexf")},
    {"adjlist", "an adjacency list", BY_NETWORKX("read_adjlist")},
    {"mtx", "Matrix Market", "delete the line of counts, and keep the first two columns"},
    {"yml yaml", "YAML",
     "ASTRA-sim's [Ring, FullyConnected, Switch] with npus_count [2, 8, 4] is topology=product shape=2x8x4 "
     "wiring=ring+complete+switch"},
    {"json", "JSON", "give a config without file=, or write the network as an edge list"},
    {"et", "a Chakra trace", "that describes a workload, not a network"},
    {"gz bz2 xz zst zip", "a compressed archive", "unpack it first"},
    {"xls xlsx ods", "a spreadsheet", "save it as CSV"},
};

void cs_refuse_other_formats(cube_scope *scope, const char *path)
{
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < CUBE_COUNT(formats); i++)
        if (cs_find_word(formats[i].extensions, dot + 1) >= 0)
            cube_fail(scope, CUBE_REFUSED,
                      "%s: this is %s, but a network must be an edge list, GraphML or an ns-3 topology; %s",
                      path, formats[i].name, formats[i].advice);
}
