#include "random_point.h"

char network[256], model[256];
unsigned beta, mu, flight, gamma_cost, work, size;

static void draw_graph(void)
{
    char edges[1024] = "";
    unsigned nodes = 2 + draw_below(11);
    for (unsigned node = 1; node < nodes; node++)
        snprintf(edges + strlen(edges), 32, "%u %u\n%u %u\n", node, draw_below(node), node,
                 draw_below(nodes));
    snprintf(network, sizeof network, "topology=graph file=%s", write_file("random.edges", edges));
}

static void draw_switched(unsigned a, unsigned b)
{
    switch (draw_below(7)) {
    case 0:
        snprintf(network, sizeof network, "topology=switch nodes=%u", 3 + draw_below(8));
        break;
    case 1:
        snprintf(network, sizeof network, "topology=fat-tree shape=%ux%u uplinks=%u", a, b + 1,
                 1 + draw_below(a));
        break;
    case 2:
        snprintf(network, sizeof network, "topology=%s shape=2x%ux%u", PICK("fat-tree", "dragonfly"),
                 1 + draw_below(2), a);
        break;
    case 3:
    case 4:
        snprintf(network, sizeof network, "topology=product shape=%ux%u wiring=%s", a, b + 1,
                 PICK("switch", "complete+switch", "switch+ring", "line+switch"));
        break;
    case 5:
        snprintf(network, sizeof network, "topology=%s shape=%ux2 endpoints=2",
                 PICK("hypercube", "torus", "mesh"), a);
        break;
    default:
        snprintf(network, sizeof network, "topology=graph switch_names=s* file=%s",
                 write_file("fabric.edges",
                            "a s0\nb s0\nc s1\nd s1\ne s1\ne s2\nf e\ns0 s2\ns0 s3\ns1 s2\ns1 s3\n"));
    }
}

/* A routing and a switching that go together. */
static const char *draw_routing(void)
{
    return PICK("routing=spread switching=flow", "routing=hash switching=flow",
                "routing=hash switching=cut-through", "routing=valiant switching=store-and-forward",
                "routing=valiant switching=cut-through");
}

void draw_point(uint64_t seed)
{
    seed_generator(seed << 32);
    unsigned a = 2 + draw_below(3);
    unsigned b = 1 + draw_below(4);
    bool switched = draw_below(3) == 0;
    switch (switched ? 8 : draw_below(8)) {
    case 0:
    case 1:
        snprintf(network, sizeof network, "base=%u dimension=%u %s", a, a == 2 ? b : 2,
                 draw_below(3) ? ""
                 : a == 2      ? "window=2"
                 : a == 3      ? "window=3"
                               : "radix=2");
        break;
    case 2:
    case 3:
        snprintf(network, sizeof network, "topology=%s shape=%ux%ux%u", PICK("hypercube", "torus", "mesh"), a,
                 b, 1 + draw_below(2));
        break;
    case 4:
        snprintf(network, sizeof network, "topology=%s nodes=%u", PICK("ring", "complete"),
                 2 + draw_below(11));
        break;
    case 5:
        snprintf(network, sizeof network, "topology=%s nodes=8 %s", PICK("ring", "complete"),
                 PICK("radix=2", "window=4", "radix=2 window=4"));
        break;
    case 6:
        snprintf(network, sizeof network, "topology=tree arity=%u depth=%u among=%s", a, 1 + draw_below(2),
                 PICK("all", "leaves"));
        break;
    case 7:
        draw_graph();
        break;
    default:
        draw_switched(a, b);
    }
    const char *options[6];
    bool routed = draw_below(switched ? 2 : 5) == 0;
    options[0] = switched || routed ? "" : PICK("", "", "ports=one");
    options[1] = routed ? draw_routing() : PICK("", "", "", "switching=cut-through");
    options[2] =
        PICK("", "", "", "send_mode=synchronous", "send_mode=standard eager_limit=9", "send_mode=ready");
    options[3] = PICK("", "", "", "", "placement=random");
    options[4] = switched ? PICK("", "", "", "failed_links=1", "failed_nodes=1", "down=2", "ranks=3")
                          : PICK("", "", "", "", "failed_links=1");
    if (!switched && !strstr(network, "window") && !strstr(network, "radix") && draw_below(8) == 0)
        options[4] = PICK("failed_nodes=1", "ranks=2");
    options[5] = switched ? PICK("", "", "", "links=[{\"dimension\":0,\"mu\":0}]")
                          : PICK("", "", "", "links=[{\"between\":[0,1],\"mu\":0}]");
    snprintf(model, sizeof model, "%s %s %s %s %s %s seed=%u", options[0], options[1], options[2], options[3],
             options[4], options[5], draw_below(1000));
    beta = draw_below(4) ? 1 + draw_below(20) : 0;
    mu = draw_below(5);
    flight = draw_below(3) ? 0 : draw_below(9);
    gamma_cost = draw_below(3) ? 0 : draw_below(4);
    work = draw_below(2) ? 0 : draw_below(30);
    size = draw_below(4) ? 1 + draw_below(40) : 2880 * draw_below(2);
}

bool sweep_point(const char *algorithms, unsigned scale, const char *options)
{
    return run_sweep("%s %s algorithm=%s beta=%ue-1 mu=%ue-1 flight=%ue-1 gamma=%ue-1 size=%u %s", network,
                     model, algorithms, beta * scale, mu * scale, flight * scale, gamma_cost * scale, size,
                     options);
}

bool is_expected_failure(const cube_row *row)
{
    const char *note = cube_row_text(row, "note");
    bool blocking = strstr(cube_row_text(row, "algorithm"), "blocking") &&
                    strcmp(cube_row_text(row, "status"), "deadlock") == 0;
    return strstr(note, "cut the network") || strstr(note, "root=1 is out of range") ||
           strstr(note, "edges that can fail") || strstr(note, "ready send") || blocking;
}

const cube_algorithm *draw_algorithm(void)
{
    uint32_t algorithms = 0;
    while (cube_algorithm_at(registry, algorithms))
        algorithms++;
    return cube_algorithm_at(registry, draw_below(algorithms));
}
