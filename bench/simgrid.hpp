// What the drivers of SimGrid share.
#ifndef BENCH_SIMGRID_HPP
#define BENCH_SIMGRID_HPP

#include <simgrid/kernel/routing/NetPoint.hpp>
#include <simgrid/kernel/routing/NetZoneImpl.hpp>
#include <simgrid/s4u.hpp>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace s4u = simgrid::s4u;
namespace routing = simgrid::kernel::routing;

// Links have plain latency and bandwidth, without the corrections that imitate TCP.
inline s4u::Engine *start_simgrid(const std::vector<std::string> &more)
{
    std::vector<std::string> options = {"simgrid",
                                        "--log=root.thres:error",
                                        "--cfg=network/model:CM02",
                                        "--cfg=network/TCP-gamma:0",
                                        "--cfg=network/crosstraffic:0",
                                        "--cfg=contexts/stack-size:16",
                                        "--cfg=contexts/guard-size:0"};
    options.insert(options.end(), more.begin(), more.end());
    std::vector<char *> words;
    words.reserve(options.size() + 1);
    for (std::string &option : options)
        words.push_back(option.data());
    int count = static_cast<int>(words.size());
    words.push_back(nullptr);
    return new s4u::Engine(&count, words.data());
}

[[noreturn]] inline void finish(double simulated_time)
{
    std::printf("%.15g\n", simulated_time);
    std::fflush(stdout);
    std::_Exit(0); // taking the platform down is no part of the simulation
}

#endif
