// A sharded key-value service that survives the loss of members. `kill -9` any process whose ID it prints, one at a
// time: the others reshard the table, and no committed write is lost. Simulated clients write squares and read them.
#include <unistd.h>

#include <gangway/discovery/fixed.hpp>
#include <gangway/job.hpp>
#include <gangway/transport/automatic.hpp>

#include "sharded_table.hpp"

namespace gw = gangway;

constexpr std::int64_t keys = 50'000;
constexpr std::int64_t requests_per_round = 250;

/// Only this is replicated on all members and rolls back to the last commit. The table does not.
struct served {
  gw::work_items writes{keys};
  gw::work_items reads{keys};
  std::int64_t right_answers = 0;
};

/// A round may run twice, which is harmless as long as it writes the same values.
void write_round(gw::process_group& group, sharded_table& table, served& so_far) {
  std::vector<sharded_table::entry> entries;
  for (const std::uint64_t key : so_far.writes.take(group, requests_per_round)) entries.push_back({key, key * key});
  table.put(group, entries);
}

void read_round(gw::process_group& group, const sharded_table& table, served& so_far) {
  std::vector<std::uint64_t> asked;
  for (const std::uint64_t key : so_far.reads.take(group, requests_per_round)) asked.push_back(key);
  const auto found = table.get(group, asked);
  if (found.size() < asked.size()) throw gw::error{gw::errc::job_failed, "both holders of an entry were lost at once"};
  auto right = std::ranges::count_if(found, [](const auto& each) { return each.second == each.first * each.first; });
  group.allreduce(right, gw::sum);
  so_far.right_answers += right;
}

int main(int argc, char** argv) {
  const gw::job<gw::discovery::fixed, gw::transport::automatic> job{gw::discovery::fixed{"localhost:4"},
                                                                    {.min_workers = 2, .start_workers = 4}};
  return job.run(argc, argv, [](gw::worker& worker) {
    sharded_table table;  // This member's shard. It is declared outside `elastic`, so it survives a regrouping.
    gw::state<served> state;
    worker.elastic(state, [&](gw::process_group& group) {
      table.reshard(group);
      fmt::print("process {} is rank {} of {} with {} entries\n", ::getpid(), group.rank(), group.size(), table.held());
      for (; !state->writes.done(); state.commit()) {
        if (group.rank() == 0 && state->writes.taken() % 10'000 == 0) fmt::print("{} written\n", state->writes.taken());
        write_round(group, table, *state);
      }
      for (; !state->reads.done(); state.commit()) read_round(group, table, *state);
      worker.publish(fmt::format("{} of {} answers were right\n", state->right_answers, keys));
    });
  });
}
