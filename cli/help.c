/* What --help prints, for the program and for each command. */
#include "commands.h"
#include "util/text.h"

#define SWEEP_OPTIONS                                                                                        \
    "  -o FILE           write there; its ending implies the format\n"                                       \
    "  --format FORMAT   table, csv, jsonl, markdown, latex or gnuplot; by default a\n"                      \
    "                    table on a terminal, and CSV in a pipe\n"                                           \
    "  --x KEY --y COL   the axes of a gnuplot figure\n"                                                     \
    "  --resume          complete a CSV or JSON Lines file that was interrupted\n"                           \
    "  --jobs N          threads; by default one for each core\n" RUN_OPTIONS

#define RUN_OPTIONS                                                                                          \
    "  --plugin FILE.so  add your own topologies and algorithms\n"                                           \
    "  --memory SIZE     the most to use; by default four fifths of the machine's\n"                         \
    "  --quiet           show no progress\n"

static const char overview[] = "Simulates collective communication on base-b hypercubes and other networks.\n"
                               "\n"
                               "Usage: cubesim COMMAND [CONFIG.json ...] [key=value ...] [OPTION ...]\n"
                               "\n"
                               "  run      simulate one job, or a sweep of many\n"
                               "  table    measure Mora and Teruel's table of costs\n"
                               "  list     show the topologies, algorithms and keys\n"
                               "  best     find the fastest algorithm, network or layout\n"
                               "  explain  show why one run takes its time\n"
                               "  export   write one run as a picture, an animation, a trace or a schedule\n"
                               "  fit      find a machine's costs in a benchmark's logs\n"
                               "  compare  set a machine's predictions beside measurements\n"
                               "\n"
                               "cubesim COMMAND --help says more, and cubesim --version gives the version.\n"
                               "Exit status: 0 all is well, 1 some point failed, 2 the input was refused.\n"
                               "\n"
                               "Example:\n"
                               "  cubesim run base=4 dimension=3 algorithm=scatter/recursive beta=10 mu=1\n";

static const struct page {
    const char *command, *operands, *description, *options, *examples;
} pages[] = {
    {"run", "[CONFIG.json ...] [key=value ...]",
     "Simulates a job and prints its time. A key with several values makes a sweep,\n"
     "with a row for each combination. Write a list as 2,4,8, and a range as 4..32:4\n"
     "or 1..1024:x4. A later config overrides an earlier one, and arguments override\n"
     "them all; cubesim list shows the keys.\n"
     "\n"
     "A message of m packets holds a link for beta + m x mu. Times are bare numbers,\n"
     "or all have units. A collective's name alone means all its algorithms.\n",
     SWEEP_OPTIONS,
     "  cubesim run base=4 dimension=3 algorithm=scatter/recursive beta=10 mu=1\n"
     "  cubesim run nodes=64 base=2,4,8 algorithm=allgather size=1KiB,1MiB \\\n"
     "      beta=2us bandwidth=50GB/s\n"},
    {"table", "[CONFIG.json ...] [key=value ...]",
     "Simulates each algorithm of Mora and Teruel's table of costs, and sets its time\n"
     "beside its closed form. By default it takes 256 nodes, in every base that fits.\n",
     SWEEP_OPTIONS, "  cubesim table nodes=64 beta=100 mu=1 size=8\n"},
    {"list", "[NAME]",
     "Shows the topologies, the algorithms, the symbols of their closed forms, and\n"
     "the keys. With the name of a topology, algorithm, collective or key, it\n"
     "describes that, with its own keys.\n",
     "  -o FILE           write there\n"
     "  --format FORMAT   table or markdown\n"
     "  --plugin FILE.so  include your own topologies and algorithms\n",
     "  cubesim list broadcast/pipelined\n"
     "  cubesim list fat-tree\n"},
    {"best", "[CONFIG.json ...] [key=value ...]",
     "Finds the fastest choice of some keys, at each combination of the others, and\n"
     "names the runner-up. A candidate is skipped only if it cannot do the job, or is\n"
     "proven slower.\n",
     "  --over KEYS       the keys to choose over, with commas; by default algorithm\n" SWEEP_OPTIONS,
     "  cubesim best dimension=5 algorithm=allreduce size=1KiB..1GiB:x32 \\\n"
     "      beta=2us bandwidth=50GB/s\n"
     "  cubesim best topology=torus nodes=64 'shape=*' algorithm=allreduce size=1MiB \\\n"
     "      beta=2us node_bandwidth=300GB/s --over shape,algorithm\n"},
    {"explain", "[CONFIG.json ...] [key=value ...]",
     "Shows why one run takes its time: the chain of messages that ends last, what\n"
     "each waited for, and the busiest links. For a small run it also lists the\n"
     "messages, and what each rank holds. Give each key one value.\n",
     "  -o FILE           write there\n" RUN_OPTIONS,
     "  cubesim explain base=3 dimension=2 algorithm=allgather/partition\n"},
    {"export", "KIND [CONFIG.json ...] [key=value ...]",
     "Writes one run for a browser or another tool. Give each key one value. KIND is:\n"
     "\n"
     "  svg      a picture of the algorithm, round by round\n"
     "  html     a page that plays the run\n"
     "  network  a picture of the network, in SVG\n"
     "  dot      the network, for Graphviz\n"
     "  trace    a timeline, for Perfetto\n"
     "  goal     the ranks' programs, for LogGOPSim\n"
     "  msccl    the algorithm as XML, for MSCCL to run on GPUs\n",
     "  -o FILE           write there\n" RUN_OPTIONS,
     "  cubesim export html base=3 dimension=2 algorithm=scatter/recursive -o run.html\n"},
    {"fit", "LOG... [key=value ...]",
     "Finds the costs that best explain a benchmark's measurements. A ping-pong log\n"
     "gives one link's beta and mu; size=FROM..TO fits only those sizes. Logs of\n"
     "collectives, from nccl-tests, OSU or IMB or in a CSV file, give a machine: a\n"
     "config of costs for run and compare. Keys say what a log leaves out.\n",
     "  --save FILE.json  write the machine there\n"
     "  -o FILE           write the report there; its ending implies the format\n"
     "  --format FORMAT   table, csv, jsonl, markdown, latex; gnuplot for a ping-pong\n"
     "  --jobs N          threads; by default one for each core\n" RUN_OPTIONS,
     "  cubesim fit osu_latency.log size=1KiB..1MiB\n"
     "  cubesim fit all_reduce.log all_gather.log --save machine.json\n"},
    {"compare", "MACHINE.json... LOG... [key=value ...]",
     "Simulates each measurement of the logs on a machine that fit saved, and shows\n"
     "the predicted time, the measured time and the error.\n",
     SWEEP_OPTIONS, "  cubesim compare machine.json reduce_scatter.log\n"},
};

const char *cli_format_help(cube_scope *scope, const char *command)
{
    const struct page *page = &pages[CS_FIND_NAME(pages, command)];
    if (page == pages + CUBE_COUNT(pages))
        return overview;
    return cube_format(scope, "Usage: cubesim %s %s\n\n%s\nOptions:\n%s\nExample:\n%s", page->command,
                       page->operands, page->description, page->options, page->examples);
}
