#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include <gangway/elastic/detail/state/replica.hpp>

#include "sim/violation.hpp"

namespace sim {

using gangway::detail::checkpoint_rank;
using gangway::detail::commit_id;

/// Added to the value of a replica that has gone wrong.
inline constexpr std::uint64_t divergence = 1000;

/// Checks which commits count, from what the members really did. A commit's hash is its value.
class commit_checker {
 public:
  bool has_diverged = false;    ///< A member has staged a wrong value.
  bool has_lost_state = false;  ///< A group has found no commit to resume from.

  void reached(const commit_id& staged, int rank, int size) {
    attempt& made = attempts_[{staged.epoch, staged.number}];
    made.size = size;
    made.ranks.insert(rank);
    has_diverged |= staged.hash >= divergence;
  }

  /// A group begins with this commit, from a checkpoint or from nothing.
  void began_with(const commit_id& first) { attempts_[{first.epoch, first.number}] = {}; }

  /// A member has adopted or saved this commit.
  void counted(const commit_id& commit) const {
    const auto found = attempts_.find({commit.epoch, commit.number});
    require(found != attempts_.end() && std::ssize(found->second.ranks) == found->second.size,
            "a commit counts only if every member reached it");
    require(commit.hash < divergence, "a replica that differs is never committed");
  }

 private:
  struct attempt {
    int size = 0;
    std::set<int> ranks;
  };

  std::map<std::pair<std::uint64_t, std::uint64_t>, attempt> attempts_;
};

}  // namespace sim
