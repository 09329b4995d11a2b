#pragma once

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "bench/timing.hpp"

namespace support {

using floats = std::span<float>;

/// Times one library. `Group` has `rank`, `size`, `barrier`, `send`, `receive`, `sum` and `all_to_all`.
template <class Group>
class group_timer {
 public:
  explicit group_timer(Group& group) : group_{group} {}

  /// Rank 0 prints a line "call bytes microseconds" for each call at each size in the variable `SIZES`.
  void run() {
    const char* const chosen = std::getenv("SIZES");
    std::istringstream sizes{chosen == nullptr ? "8 4096 1048576" : chosen};
    for (std::size_t bytes = 0; sizes >> bytes;) {
      const std::size_t count = bytes / sizeof(float);
      if (group_.size() == 2) report("ping-pong", bytes, ping_pong(count));
      report("allreduce", bytes, allreduce(count));
      report("all-to-all", bytes, all_to_all(std::max<std::size_t>(count / group_.size(), 1)));
    }
  }

 private:
  static constexpr double seconds_a_round = 0.006;

  void report(const char* call, std::size_t bytes, double seconds) const {
    if (group_.rank() == 0) std::printf("%s %zu %.3f\n", call, bytes, seconds * 1e6);
  }

  static void check(bool right) {
    if (!right) throw std::runtime_error{"a call gave the wrong result"};
  }

  /// The mean over the ranks, so that all of them decide alike how often to repeat.
  template <class Call>
  double seconds_a_call(int repeats, Call& call) {
    group_.barrier();
    const double total = seconds_of([&] {
      for (int repeat = 0; repeat < repeats; ++repeat) call();
    });
    std::array mean{static_cast<float>(total / repeats / group_.size())};
    group_.sum(mean);
    return mean[0];
  }

  template <class Call>
  double median_seconds(Call call) {
    int repeats = 1;
    while (seconds_a_call(repeats, call) * repeats < seconds_a_round / 2) repeats *= 3;
    std::array<double, 5> rounds{};
    for (double& round : rounds) round = seconds_a_call(repeats, call);
    std::ranges::sort(rounds);
    return rounds[rounds.size() / 2];
  }

  /// One way: half a round trip.
  double ping_pong(std::size_t count) {
    const int other = 1 - group_.rank();
    std::vector<float> ours(count, static_cast<float>(group_.rank() + 1));
    std::vector<float> theirs(count);
    const double round_trip = median_seconds([&] {
      for (int turn = 0; turn < 2; ++turn) turn == other ? group_.receive(other, theirs) : group_.send(other, ours);
    });
    check(theirs == std::vector<float>(count, static_cast<float>(other + 1)));
    return round_trip / 2;
  }

  double allreduce(std::size_t count) {
    std::vector<float> data(count, 1);
    group_.sum(data);
    check(data == std::vector<float>(count, static_cast<float>(group_.size())));
    std::ranges::fill(data, 0);
    return median_seconds([&] { group_.sum(data); });
  }

  double all_to_all(std::size_t each) {
    std::vector<float> outgoing(each * group_.size(), static_cast<float>(group_.rank()));
    std::vector<float> incoming(outgoing.size(), -1);
    const double seconds = median_seconds([&] { group_.all_to_all(outgoing, incoming); });
    for (std::size_t index = 0; index < incoming.size(); ++index) {
      check(static_cast<std::size_t>(incoming[index]) == index / each);
    }
    return seconds;
  }

  Group& group_;
};

}  // namespace support
