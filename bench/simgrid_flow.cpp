// The shared-bandwidth workloads in SimGrid, on cubesim's topology=fat-tree shape=SIDExSIDE uplinks=UPLINKS
// beta=1us bandwidth=100Gb/s. Prints the simulated seconds, and before them a table's mean latency.
//
// SimGrid weights a flow by the inverse of its route's latency. So that its sharing is max-min, every route
// reports a latency of 1, and a factor makes that the true one. It merges events within 1e-9 of its unit of
// time, so that unit is the microsecond.
#include "simgrid.hpp"

#include <simgrid/kernel/resource/NetworkModelIntf.hpp>

#include <fstream>

namespace
{

constexpr double microsecond = 1e-6;
constexpr double bandwidth = 12500; // bytes a microsecond
constexpr uint64_t block = 1000000;

std::vector<s4u::Host *> hosts;

struct FatTree final : routing::NetZoneImpl {
    size_t side, uplinks;
    std::vector<s4u::Link *> links; // up and then down: for each node's cable, and then for each leaf's

    FatTree(size_t leaves, size_t parents) : NetZoneImpl("network"), side(leaves), uplinks(parents)
    {
        for (size_t node = 0; node < side * side; node++)
            hosts.push_back(get_iface()->create_host("n" + std::to_string(node), 1.0));
        for (size_t link = 0; link < 2 * side * (side + uplinks); link++)
            links.push_back(get_iface()->create_link(std::to_string(link), bandwidth));
        get_iface()->seal();
        get_iface()->get_network_model()->set_lat_factor_cb(
            [](double, const s4u::Host *, const s4u::Host *, const std::vector<s4u::Link *> &route,
               const std::unordered_set<s4u::NetZone *> &) { return static_cast<double>(route.size()); });
    }

  protected:
    void get_local_route(const routing::NetPoint *from, const routing::NetPoint *to, routing::Route *route,
                         double *latency) override
    {
        auto cross = [&](size_t cable, size_t down) {
            route->link_list_.push_back(links[2 * cable + down]->get_impl());
        };
        cross(from->id(), 0);
        if (from->id() / side != to->id() / side) {
            const size_t first = side * side + to->id() % uplinks;
            cross(first + from->id() / side * uplinks, 0);
            cross(first + to->id() / side * uplinks, 1);
        }
        cross(to->id(), 1);
        if (latency)
            *latency += 1;
    }
};

// A mailbox for each pair would be a million, so rounds that lie this far apart share one.
constexpr size_t mailboxes_per_node = 64;
std::vector<s4u::Mailbox *> mailboxes;

s4u::Mailbox *mailbox(size_t node, size_t round)
{
    return mailboxes[node * mailboxes_per_node + round % mailboxes_per_node];
}

void exchange(size_t node, size_t offset)
{
    const size_t nodes = hosts.size();
    const s4u::CommPtr sent = mailbox((node + offset) % nodes, offset)->put_async(hosts[node], block);
    if (mailbox(node, offset)->get<s4u::Host>() != hosts[(node + nodes - offset) % nodes]) {
        std::fputs("the nodes have drifted too many rounds apart\n", stderr);
        std::_Exit(1);
    }
    sent->wait();
}

void pairwise(size_t node)
{
    for (size_t offset = 1; offset < hosts.size(); offset++)
        exchange(node, offset);
}

void rings(size_t node)
{
    for (size_t round = 0; round < 2 * (hosts.size() - 1); round++)
        exchange(node, 1);
}

void all_at_once(size_t node)
{
    std::vector<s4u::CommPtr> pending;
    std::vector<s4u::Host *> received(hosts.size());
    for (size_t offset = 1; offset < hosts.size(); offset++) {
        pending.push_back(mailbox((node + offset) % hosts.size(), 0)->put_async(hosts[node], block));
        pending.push_back(mailbox(node, 0)->get_async<s4u::Host>(&received[offset]));
    }
    for (const s4u::CommPtr &transfer : pending)
        transfer->wait();
}

double latencies;
size_t flows;

void send_flow(size_t from, size_t to, uint64_t bytes)
{
    const double start = s4u::Engine::get_clock();
    s4u::Comm::sendto(hosts.at(from), hosts.at(to), bytes);
    latencies += s4u::Engine::get_clock() - start;
    flows++;
}

// After its header, the table has "from to bytes microseconds" on each line, in order of time.
void start_flows(const std::string &path)
{
    std::ifstream table(path);
    std::string header;
    std::getline(table, header);
    size_t from = 0;
    size_t to = 0;
    uint64_t bytes = 0;
    double start = 0;
    while (table >> from >> to >> bytes >> start) {
        s4u::this_actor::sleep_until(start);
        s4u::Actor::create("flow", hosts.at(from), send_flow, from, to, bytes);
    }
}

} // namespace

int main(int argc, char **argv)
{
    const std::string name = argc == 4 ? argv[1] : "";
    const size_t side = argc == 4 ? std::strtoul(argv[2], nullptr, 10) : 0;
    const size_t uplinks = argc == 4 ? std::strtoul(argv[3], nullptr, 10) : 0;
    void (*program)(size_t) = name == "pairwise"      ? pairwise
                              : name == "rings"       ? rings
                              : name == "all-at-once" ? all_at_once
                                                      : nullptr;
    if (side < 2 || uplinks == 0 || (!program && !std::ifstream(name))) {
        std::fputs("usage: simgrid_flow pairwise|rings|all-at-once|TABLE SIDE UPLINKS\n", stderr);
        return 2;
    }
    // Lazy updates nearly halve SimGrid's time on the rings, and gain nothing on pairwise or random flows.
    s4u::Engine const *engine =
        start_simgrid({program == rings ? "--cfg=network/optim:Lazy" : "--cfg=network/optim:Full"});
    new FatTree(side, uplinks); // the engine owns it
    for (size_t box = 0; program && box < hosts.size() * mailboxes_per_node; box++)
        mailboxes.push_back(s4u::Mailbox::by_name(std::to_string(box)));
    for (size_t node = 0; program && node < hosts.size(); node++)
        s4u::Actor::create("rank", hosts[node], program, node);
    if (!program)
        s4u::Actor::create("table", hosts[0], start_flows, name);
    engine->run();
    if (flows)
        std::printf("%.15g ", latencies / static_cast<double>(flows) * microsecond);
    finish(s4u::Engine::get_clock() * microsecond);
}
