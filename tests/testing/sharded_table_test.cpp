// A test of cluster code as a user would write it: examples/sharded_table.hpp, in real processes.
#include <numeric>

#include <gangway/testing/test_cluster.hpp>
#include <gangway/transport/tcp.hpp>

#include "../../examples/sharded_table.hpp"
#include "support/catch.hpp"

namespace {

using gangway::testing::task_context;

sharded_table this_tasks_table;  // Each task is a process, which keeps this from one function to the next.

void fill_the_table(task_context& task) {
  auto group = task.form_group<gangway::transport::tcp>();
  std::vector<sharded_table::entry> entries;
  for (std::uint64_t key = group.rank(); key < 100; key += group.size()) entries.push_back({key, key + 1});
  this_tasks_table.put(group, entries);
  CHECK(this_tasks_table.held() == 50);
}

std::size_t reshard_and_count(task_context& task) {
  auto group = task.form_group<gangway::transport::tcp>();
  this_tasks_table.reshard(group);
  std::vector<std::uint64_t> keys(100);
  std::iota(keys.begin(), keys.end(), 0);
  const auto found = this_tasks_table.get(group, keys);
  for (const auto& [key, value] : found) CHECK(value == key + 1);
  return found.size();
}

const gangway::testing::task_function filling{"fill the table", fill_the_table};
const gangway::testing::task_function resharding{"reshard and count", reshard_and_count};

}  // namespace

TEST_CASE("the sharded table survives the loss of one member at a time, but not of two neighbours") {
  gangway::testing::test_cluster cluster{{{"worker", 4}}};
  const auto entries_left = [&] { return cluster.run(resharding).at({"worker", 0}).value; };
  cluster.run(filling);

  cluster.kill_task({"worker", 1});
  CHECK(entries_left() == "100");

  cluster.start_task({"worker", 1});
  cluster.kill_task({"worker", 2});
  CHECK(entries_left() == "100");

  cluster.kill_task({"worker", 1});
  cluster.kill_task({"worker", 3});
  CHECK(entries_left() == "67");
}
