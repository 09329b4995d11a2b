#pragma once

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/elastic/worker.hpp>

#include "soak_shards.hpp"

/// Adds to a counter in the job's store that only this worker uses, and exits if an addition is lost or repeated.
class store_check {
 public:
  explicit store_check(gangway::worker& worker)
      : store_{worker.store()},
        key_{worker.host() + '/' + gangway::detail::required_variable("GANGWAY_SLOT")},
        count_{store_.add(key_, 0)} {}

  void add() {
    const std::int64_t found = store_.add(key_, 1);
    if (found == ++count_) return;
    fmt::print(stderr, "the store has counted {} additions to {}, not {}\n", found, key_, count_);
    std::_Exit(9);
  }

 private:
  gangway::store::tcp& store_;
  std::string key_;
  std::int64_t count_;
};

/// The workload of tests/engines/soak_test.py. It runs until the file `stop` appears in `folder`.
/// Each round adds up the squares of some items and folds the sum into a digest,
/// so a lost, repeated or reordered item changes every later digest.
inline void soak(gangway::worker& worker, const std::filesystem::path& folder) {
  constexpr int round_items = 60;
  constexpr std::chrono::milliseconds round_time{20};
  struct progress {
    gangway::work_items items{std::int64_t{1} << 40};
    std::uint64_t digest = 0;
    bool is_over = false;
  };

  gangway::state<progress> state{{}, {.folder = folder / "checkpoints"}};
  soak_shards shards{state, 2};
  std::optional<store_check> counter;
  const bool keeps_store_busy = exists(folder / "busy");
  worker.elastic(state, [&](gangway::process_group& group) {
    const auto print_state = [&](std::string_view when) {
      gangway::detail::print_now(stdout, fmt::format("{} {} {} {} {}\n", when, ::getpid(), group.generation(),
                                                     state.commits(), state->digest));
    };
    print_state("begins");
    shards.check(state->items.taken());
    if (!counter) counter.emplace(worker);
    while (!state->is_over) {
      std::array<std::uint64_t, 2> found{0, exists(folder / "stop")};
      const auto share = state->items.take(group, round_items);
      for (const auto item : share) found[0] += (item + 1) * (item + 1);
      shards.add(share);
      const gangway::deadline round_ends{round_time};
      do counter->add();
      while (keeps_store_busy && !round_ends.passed());
      std::this_thread::sleep_until(round_ends.when());  // Simulates computation without using the CPU.
      group.allreduce(found, gangway::sum);
      state->digest = state->digest * 1'000'003 + found[0];
      state->is_over = found[1] > 0;
      // Checkpoint the first commit, because a stall of the test machine can lose every member at once.
      state.commits() == 0 ? state.checkpoint() : state.commit();
      if (group.rank() == 0) print_state("commits");
    }
    print_state("ends");
    shards.check(state->items.taken());
    worker.publish(fmt::format("answer {} {}\n", state->items.taken(), state->digest));
  });
}
