// Times calls one by one, alone and mixed, for their median, 99.9th percentile and worst case. Fails on a wrong answer.

#include <array>
#include <functional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <gangway/launch/processes.hpp>
#include <gangway/lookup/lookup_service.hpp>
#include <gangway/transport/automatic.hpp>

#include "bench/figures.hpp"
#include "bench/made_up_graph.hpp"
#include "bench/timing.hpp"

namespace gw = gangway;

namespace {

struct latency_table {
  gw::process_group& group;
  std::string where;

  void add(const std::string& calls, const std::function<void()>& round, int rounds = 100'000) const {
    group.barrier();
    const auto times = support::microseconds_of_each(rounds, round);
    if (group.rank() != 0) return;
    support::row{"latency", fmt::format("Calls={};Between={}", calls, where), "µs"}.latencies(times);
  }
};

void time_single_calls(const latency_table& table) {
  gw::process_group& group = table.group;
  const int other = 1 - group.rank();
  table.add("barrier", [&] { group.barrier(); });
  for (const auto& [size, bytes] : {std::pair{"8 B", 8}, {"4 KiB", 4096}, {"1 MiB", 1 << 20}}) {
    const int rounds = bytes > 4096 ? 2'000 : 100'000;
    std::vector<float> outgoing(bytes / sizeof(float)), incoming(outgoing.size());
    const auto ping_pong = [&] {
      if (other == 1) group.send(other, outgoing);
      group.receive(other, incoming);
      if (other == 0) group.send(other, outgoing);
    };
    table.add(fmt::format("ping-pong, {}", size), ping_pong, rounds);
    table.add(fmt::format("allreduce, {}", size), [&] { group.allreduce(incoming, gw::sum); }, rounds);
    table.add(fmt::format("all-to-all, {}", size), [&] { group.all_to_all(outgoing, incoming); }, rounds);
  }
}

void time_mixed_calls(const latency_table& table, bool one_host) {
  gw::process_group& group = table.group;
  const int other = 1 - group.rank();
  std::array<float, 2> sums{}, outgoing{}, incoming{};
  table.add("non-blocking allreduce around a barrier", [&] {
    auto adding = group.allreduce(sums, gw::sum, gw::nonblocking);
    group.barrier();
    adding.wait();
  });
  table.add("exchange, then allreduce", [&] {
    auto receiving = group.receive(other, incoming, 0, gw::nonblocking);
    group.send(other, outgoing);
    receiving.wait();
    group.allreduce(sums, gw::sum);
  });

  const support::made_up_graph graph{100'000, 8};
  const gw::lookup_service service{group, graph.assignment(), {.share_on_host = one_host}};
  const auto ids = graph.random_ids(500, group.rank());
  std::vector<std::uint32_t> found(ids.size());
  table.add("lookup", [&] { service.partitions_of(ids, found); });
  graph.check(ids, found);
  table.add("lookup, then barrier", [&] {
    service.partitions_of(ids, found);
    group.barrier();
  });
  graph.check(ids, found);
}

}  // namespace

int main() {
  const gw::group_options no_timers{.call_timeout = std::chrono::seconds{30},
                                    .heartbeat_timeout = std::chrono::hours{10}};
  int status = 0;
  for (const bool one_host : {true, false}) {
    const auto measure = [one_host](gw::process_group& group) {
      const latency_table table{group, one_host ? "one host" : "two hosts"};
      time_single_calls(table);
      time_mixed_calls(table, one_host);
    };
    status |= one_host ? gw::run_processes<gw::transport::automatic>(2, measure, no_timers)
                       : gw::run_processes<gw::transport::tcp>(2, measure, no_timers);
  }
  return status;
}
