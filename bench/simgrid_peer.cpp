// The headline workloads in SimGrid, on links like those of beta=0 flight=1000 mu=10. Prints the simulated
// time. For speed, each node is one actor with a small stack, and no table of routes is built.
#include "simgrid.hpp"

namespace
{

constexpr double flight = 1000;
constexpr uint64_t block = 10; // bytes, at one a second

std::vector<s4u::Mailbox *> mailboxes;
int payload;

// A binary cube, or a one-way ring if the dimension is 0. Each direction of an edge is a link of its own.
struct Network final : routing::NetZoneImpl {
    size_t nodes, dimension;
    std::vector<s4u::Host *> hosts;
    std::vector<s4u::Link *> links;

    Network(size_t count, size_t bits) : NetZoneImpl("network"), nodes(count), dimension(bits)
    {
        for (size_t node = 0; node < nodes; node++)
            hosts.push_back(get_iface()->create_host("n" + std::to_string(node), 1.0));
        for (size_t link = 0; link < nodes * (dimension ? dimension : 1); link++)
            links.push_back(get_iface()->create_link(std::to_string(link), 1.0)->set_latency(flight));
        get_iface()->seal();
    }

  protected:
    void get_local_route(const routing::NetPoint *from, const routing::NetPoint *to, routing::Route *route,
                         double *latency) override
    {
        for (size_t node = from->id(); node != to->id();) {
            const size_t bit = static_cast<size_t>(__builtin_ctzl(node ^ to->id()));
            route->link_list_.push_back(links[dimension ? node * dimension + bit : node]->get_impl());
            node = dimension ? node ^ (size_t{1} << bit) : (node + 1) % nodes;
            if (latency)
                *latency += flight;
        }
    }
};

void exchange(size_t node, size_t to, uint64_t blocks)
{
    const s4u::CommPtr sent = mailboxes[to]->put_async(&payload, blocks * block);
    mailboxes[node]->get<int>();
    sent->wait();
}

void cube(size_t node)
{
    for (size_t bit = 1; bit < mailboxes.size(); bit *= 2)
        exchange(node, node ^ bit, bit);
}

void ring(size_t node)
{
    for (size_t round = 1; round < mailboxes.size(); round++)
        exchange(node, (node + 1) % mailboxes.size(), 1);
}

void routed(size_t node)
{
    // A transfer starts only once its receive is posted, so all are posted before any is awaited.
    std::vector<s4u::CommPtr> pending;
    std::vector<int *> received(mailboxes.size());
    for (size_t offset = 1; offset < mailboxes.size(); offset++) {
        pending.push_back(mailboxes[(node + offset) % mailboxes.size()]->put_async(&payload, block));
        pending.push_back(mailboxes[node]->get_async<int>(&received[offset]));
    }
    for (const s4u::CommPtr &transfer : pending)
        transfer->wait();
}

} // namespace

int main(int argc, char **argv)
{
    const std::string name = argc == 3 ? argv[1] : "";
    void (*program)(size_t) = name == "cube"     ? cube
                              : name == "ring"   ? ring
                              : name == "routed" ? routed
                                                 : nullptr;
    const size_t size = program ? std::strtoul(argv[2], nullptr, 10) : 0;
    if (size == 0 || (program != ring && size > 30)) {
        std::fputs("usage: simgrid_peer cube DIMENSION | ring NODES | routed DIMENSION\n", stderr);
        return 2;
    }
    s4u::Engine const *engine = start_simgrid({});
    auto *network = program == ring ? new Network(size, 0) : new Network(size_t{1} << size, size);
    for (size_t node = 0; node < network->nodes; node++) {
        mailboxes.push_back(s4u::Mailbox::by_name(std::to_string(node)));
        s4u::Actor::create("rank", network->hosts[node], program, node);
    }
    engine->run();
    finish(s4u::Engine::get_clock());
}
