#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <ranges>
#include <set>
#include <span>
#include <vector>

#include <gangway/core/detail/hash.hpp>
#include <gangway/elastic/detail/shards/shard_map.hpp>

namespace gangway::detail {

/// Counts the shards of each member that stays, and evens them out along augmenting paths: a member that cannot give a
/// shard to a lighter one gives it to a third, which passes on another.
class shard_balancer {
 public:
  struct entry {
    std::size_t load;
    std::uint64_t tie;  ///< Reshuffles equal members at each load, so that no two share all their shards.
    int rank;

    auto operator<=>(const entry&) const = default;
  };

  explicit shard_balancer(std::span<const shard_member> members) : shards_(members.size()), steps_(members.size()) {
    for (int rank = 0; rank < std::ssize(members); ++rank) {
      if (!members[rank].hands_over) by_load_.insert(entry_of(rank));
    }
  }

  const std::set<entry>& lightest_first() const { return by_load_; }

  entry entry_of(int rank) const {
    const std::size_t load = shards_[rank].size();
    return {load, hash_number(rank, load), rank};
  }

  void add(int shard, int rank) {
    by_load_.erase(entry_of(rank));
    shards_[rank].push_back(shard);
    by_load_.insert(entry_of(rank));
    ++total_;
  }

  /// `takers(shard, from, visit)` calls `visit(rank)` for each member that may take the shard, until that returns true.
  /// `move(shard, from, to)` is told of each move. A member first gives up the shards that it got last.
  template <class Takers, class Move>
  void even_out(Takers takers, Move move) {
    // Members below their share come first, so that no other takes a shard only to give one up again.
    for (const std::size_t below : {total_ / by_load_.size(), total_}) {
      std::vector<bool> is_settled(shards_.size());
      for (;;) {
        const auto heaviest =
            std::find_if(by_load_.rbegin(), by_load_.rend(), [&](const entry& each) { return !is_settled[each.rank]; });
        if (heaviest == by_load_.rend() || heaviest->load == 0) break;
        const std::size_t limit = std::min(below, heaviest->load - 1);
        if (by_load_.begin()->load >= limit) break;
        int to = find_path(heaviest->rank, limit, is_settled, takers);
        if (to < 0) {
          for (const int rank : reached_) is_settled[rank] = true;
        }
        for (; to >= 0 && steps_[to].from >= 0; to = steps_[to].from) {
          remove(steps_[to].shard, steps_[to].from);
          add(steps_[to].shard, to);
          move(steps_[to].shard, steps_[to].from, to);
        }
      }
    }
  }

 private:
  /// How the search has reached a member.
  struct step {
    bool is_reached = false;
    int from = -1;
    int shard = -1;
  };

  void remove(int shard, int rank) {
    by_load_.erase(entry_of(rank));
    shards_[rank].erase(std::next(std::find(shards_[rank].rbegin(), shards_[rank].rend(), shard)).base());
    by_load_.insert(entry_of(rank));
    --total_;
  }

  bool is_on_path(int shard, int rank) const {
    while (rank >= 0 && steps_[rank].shard != shard) rank = steps_[rank].from;
    return rank >= 0;
  }

  /// A breadth-first search for a member with fewer than `limit` shards. Returns -1 if there is none.
  template <class Takers>
  int find_path(int start, std::size_t limit, const std::vector<bool>& is_settled, Takers& takers) {
    for (const int rank : reached_) steps_[rank] = {};
    reached_ = {start};
    steps_[start].is_reached = true;
    int found = -1;
    for (std::size_t next = 0; next < reached_.size(); ++next) {
      const int from = reached_[next];
      for (auto shard = shards_[from].rbegin(); shard != shards_[from].rend(); ++shard) {
        if (is_on_path(*shard, from)) continue;
        takers(*shard, from, [&](int to) {
          if (steps_[to].is_reached || is_settled[to]) return false;
          steps_[to] = {true, from, *shard};
          reached_.push_back(to);
          if (shards_[to].size() < limit) found = to;
          return found >= 0;
        });
        if (found >= 0) return found;
      }
    }
    return -1;
  }

  std::vector<std::vector<int>> shards_;  ///< By rank.
  std::set<entry> by_load_;
  std::size_t total_ = 0;
  std::vector<step> steps_;  ///< By rank.
  std::vector<int> reached_;
};

}  // namespace gangway::detail
