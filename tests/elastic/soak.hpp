#pragma once

#include <array>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string_view>
#include <thread>

#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/elastic/worker.hpp>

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
  worker.elastic(state, [&](gangway::process_group& group) {
    const auto print_state = [&](std::string_view when) {
      gangway::detail::print_now(stdout, fmt::format("{} {} {} {} {}\n", when, ::getpid(), group.generation(),
                                                     state.commits(), state->digest));
    };
    print_state("begins");
    while (!state->is_over) {
      std::array<std::uint64_t, 2> found{0, exists(folder / "stop")};
      for (const auto item : state->items.take(group, round_items)) found[0] += (item + 1) * (item + 1);
      std::this_thread::sleep_for(round_time);  // Simulates computation without using the CPU.
      group.allreduce(found, gangway::sum);
      state->digest = state->digest * 1'000'003 + found[0];
      state->is_over = found[1] > 0;
      // Checkpoint the first commit, because a stall of the test machine can lose every member at once.
      state.commits() == 0 ? state.checkpoint() : state.commit();
      if (group.rank() == 0) print_state("commits");
    }
    print_state("ends");
    worker.publish(fmt::format("answer {} {}\n", state->items.taken(), state->digest));
  });
}
