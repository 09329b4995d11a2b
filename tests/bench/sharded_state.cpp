// What sharded state costs beside the copying and sending that it cannot avoid: commits, a lost member's recovery, and
// memory. `bench_sharded_state [MIB]` gives each member so many MiB, copies included. Fails on a wrong answer.

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <gangway/elastic/sharded_state.hpp>
#include <gangway/elastic/sharded_table.hpp>
#include <gangway/launch/processes.hpp>
#include <gangway/transport/automatic.hpp>

#include "bench/figures.hpp"
#include "bench/timing.hpp"
#include "support/expect.hpp"

namespace gw = gangway;

namespace {

using row = std::array<std::uint64_t, 16>;

constexpr int shards = 256;
std::size_t held_bytes = std::size_t{1} << 30;  ///< With two members, also the size of the whole state.
const char* between = "";

std::int64_t row_count() { return static_cast<std::int64_t>(held_bytes / sizeof(row)); }
row first_row(std::int64_t key) { return {static_cast<std::uint64_t>(key)}; }

double mib(double bytes) { return bytes / (1 << 20); }

double peak_mib() {
  std::ifstream status{"/proc/self/status"};
  double kib = 0;
  for (std::string word; status >> word && word != "VmHWM:";) continue;
  status >> kib;
  return kib / 1024;
}

/// The time until the slower member is done.
template <class Work>
double milliseconds_of(gw::process_group& group, Work work) {
  group.barrier();
  double seconds = support::seconds_of(work);
  group.allreduce(seconds, gw::max);
  return seconds * 1e3;
}

template <class T>
void exchange(gw::process_group& group, const std::vector<T>& outgoing, std::vector<T>& incoming) {
  gw::request sending = group.send(1 - group.rank(), outgoing, 0, gw::nonblocking);
  group.receive(1 - group.rank(), incoming);
  sending.wait();
}

double median(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void report_commit(const gw::process_group& group, const char* what, const std::vector<double>& ours,
                   const std::vector<double>& bare) {
  if (group.rank() != 0) return;
  const support::row line{"sharded commit", fmt::format("Changed={};Between={}", what, between), "ms"};
  line.ours(median(ours));
  line.beside("Copying and sending", median(bare), 1.5);
}

/// Call it before a baseline takes any memory.
void report_memory(const gw::process_group& group, const char* what, double own_share_changed) {
  if (group.rank() != 0) return;
  const double own = mib(static_cast<double>(held_bytes)) / 2;
  const support::row line{"sharded memory", fmt::format("Changed={};Between={}", what, between), "MiB"};
  line.ours(peak_mib(), own * (2.5 + own_share_changed));
  line.beside("Own shards", own);
}

/// The baseline copies the changed rows out of an array, sends them, and copies the other's into a second array.
void time_rows(gw::process_group& group) {
  gw::state<int> step;
  gw::sharded_table<row> table{{.shards = shards, .rows = row_count()}, first_row};
  step.attach(table);
  step.sync(group);
  std::mt19937_64 random(group.rank());
  std::uint64_t updates = 0;
  const auto random_keys = [&](std::int64_t one_in, std::int64_t limit) {
    std::vector<std::int64_t> keys(row_count() / 2 / one_in);
    for (std::int64_t& key : keys) key = static_cast<std::int64_t>(random() % limit);
    return keys;
  };
  const auto time_commit = [&](std::int64_t one_in) {
    const auto keys = random_keys(one_in, row_count());
    table.update(keys, keys, [](row& changed, std::int64_t /*key*/) { ++changed.back(); });
    updates += 2 * keys.size();
    return milliseconds_of(group, [&] { step.commit(); });
  };
  for (int run = 0; run < 5; ++run) time_commit(1000);
  report_memory(group, "0.1% of the rows", 0.001);

  std::vector<row> own(row_count() / 2), copy(own.size());
  const auto time_bare = [&](std::int64_t one_in, std::vector<row>& outgoing, std::vector<row>& incoming) {
    const auto keys = random_keys(one_in, std::ssize(own));
    for (const std::int64_t key : keys) ++own[key].back();
    outgoing.resize(keys.size());
    incoming.resize(keys.size());
    return milliseconds_of(group, [&] {
      for (std::size_t at = 0; at < keys.size(); ++at) outgoing[at] = own[keys[at]];
      exchange(group, outgoing, incoming);
      for (std::size_t at = 0; at < keys.size(); ++at) copy[keys[at]] = incoming[at];
    });
  };
  for (const auto& [what, one_in, runs] : {std::tuple{"0.1% of the rows", 1000, 101}, {"5% of the rows", 20, 9}}) {
    std::vector<double> ours, bare;
    std::vector<row> outgoing, incoming;
    for (int run = 0; run < runs; ++run) {
      ours.push_back(time_commit(one_in));
      bare.push_back(time_bare(one_in, outgoing, incoming));
    }
    report_commit(group, what, ours, bare);
  }
  std::uint64_t counted = 0;
  table.for_each_owned([&](std::int64_t /*key*/, const row& each) { counted += each.back(); });
  group.allreduce(counted, gw::sum);
  EXPECT(counted == updates);
}

/// Our time includes `modify`, which copies the shard for a rollback.
void time_objects(gw::process_group& group) {
  using object = std::vector<std::uint64_t>;
  const std::size_t numbers = held_bytes / shards / sizeof(std::uint64_t);
  gw::state<int> step;
  gw::sharded_state<object> objects{{.shards = shards}, [&](int shard) { return object(numbers, shard); }};
  step.attach(objects);
  step.sync(group);
  const auto changing = objects.owned().first(objects.owned().size() / 4);
  std::vector<double> ours(9), bare(9);
  for (double& time : ours) {
    time = milliseconds_of(group, [&] {
      for (const int shard : changing) ++objects.modify(shard).front();
      step.commit();
    });
  }
  report_memory(group, "a quarter of the shards", 0.25);
  object outgoing(changing.size() * numbers), incoming(outgoing.size());
  for (double& time : bare) {
    time = milliseconds_of(group, [&] {
      auto next = outgoing.begin();
      for (const int shard : changing) next = std::ranges::copy(objects.get(shard), next).out;
      exchange(group, outgoing, incoming);
    });
  }
  report_commit(group, "a quarter of the shards", ours, bare);
  EXPECT(objects.get(changing.front()).front() == changing.front() + ours.size());
}

/// Ranks 1 and 2 take turns to be rank 0's partner, and each time start with nothing.
void time_recovery(gw::process_group& all) {
  struct member {
    gw::state<int> step;
    gw::sharded_table<row> table{{.shards = shards, .rows = row_count()}, first_row};
    member() { step.attach(table); }
  };
  std::optional<member> self;
  std::vector<double> ours, bare;
  for (int run = 0; run < 4; ++run) {
    const bool takes_part = all.rank() != 1 + run % 2;
    gw::process_group pair = all.split(takes_part ? 0 : 1);
    if (all.rank() != 0) self.reset();
    if (!self) self.emplace();
    all.barrier();
    if (!takes_part) continue;
    const double time = milliseconds_of(pair, [&] { self->step.sync(pair); });
    self->table.for_each_owned([](std::int64_t key, const row& each) { EXPECT(each == first_row(key)); });
    self->step.detach();
    if (run == 0) continue;
    ours.push_back(time);
    if (all.rank() != 0) self.reset();
    std::vector<std::byte> bytes(held_bytes);
    bare.push_back(milliseconds_of(pair, [&] {
      if (pair.rank() == 0) pair.send(1, bytes);
      if (pair.rank() == 1) pair.receive(0, bytes);
    }));
  }
  all.barrier();
  if (all.rank() != 0) return;
  const auto size = mib(static_cast<double>(held_bytes));
  const support::row line{"sharded recovery", fmt::format("Lost={:g} MiB;Between={}", size, between), "ms"};
  line.ours(median(ours));
  line.beside("Sending", median(bare), 2);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1) held_bytes = std::stoull(argv[1]) << 20;
  int status = 0;
  for (const bool one_host : {true, false}) {
    between = one_host ? "one host" : "two hosts";
    const auto transport =
        one_host ? gw::any_transport::of<gw::transport::automatic>() : gw::any_transport::of<gw::transport::tcp>();
    status |= gw::run_processes(transport, 2, time_rows);
    status |= gw::run_processes(transport, 2, time_objects);
    status |= gw::run_processes(transport, 3, time_recovery);
  }
  return status;
}
