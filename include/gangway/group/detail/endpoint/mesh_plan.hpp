#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

namespace gangway::detail {

/// Consecutive ranks that have consecutive peer numbers.
struct number_run {
  int first = 0;
  int count = 0;
  auto fields() { return std::tie(first, count); }
};

/// A *mesh* is a set of endpoints that can connect to each other, and lasts for many generations. Within it a transport
/// knows each member by a *peer number*, which is never reused. The founders have their ranks as numbers.
///
/// This plan tells a member which mesh its next generation uses, and who has which rank. Its size depends on how many
/// members have come and gone, and not on how many there are.
struct mesh_plan {
  /// How many members may join a mesh after its founders. A transport sizes its tables when it is created.
  static constexpr int max_joiners = 256;

  std::uint64_t founded_in = 0;  ///< Its first generation, which also identifies it.
  int founders = 0;
  std::vector<number_run> runs;

  /// The mesh that this one replaces, whose keys are still in the store.
  std::uint64_t previous = 0;
  int previous_joiners = 0;

  auto fields() { return std::tie(founded_in, founders, runs, previous, previous_joiners); }

  void add_rank(int number) {
    if (runs.empty() || runs.back().first + runs.back().count != number) runs.push_back({number, 0});
    ++runs.back().count;
  }

  /// The peer number of each rank.
  std::vector<int> numbers() const {
    std::vector<int> all;
    for (const auto [first, count] : runs) {
      for (int number = first; number < first + count; ++number) all.push_back(number);
    }
    return all;
  }
};

}  // namespace gangway::detail
