#pragma once

#include <algorithm>
#include <utility>

#include <gangway/elastic/detail/shards/shard_balancer.hpp>
#include <gangway/elastic/detail/shards/shard_map.hpp>

namespace gangway::detail {

/// Chooses the holders first, since only they cost transfers, and then the owners among them.
class shard_planner {
 public:
  shard_planner(std::span<const shard_holders> before, std::span<const shard_member> members, int copies)
      : before_{before}, members_{members}, after_(before.size()), held_{members} {
    wanted_ = std::min<std::size_t>(copies + 1, held_.lightest_first().size());
    std::vector<int> on_host(members.size());
    for (const auto& each : held_.lightest_first()) ++on_host[members[each.rank].host];
    for (std::size_t room = 0; room < wanted_; ++most_on_host_)
      room += std::ranges::count_if(on_host, [&](int count) { return count > most_on_host_; });
  }

  shard_map plan() && {
    for (int shard = 0; shard < std::ssize(after_); ++shard) keep_holders(shard);
    for (int shard = 0; shard < std::ssize(after_); ++shard) add_holders(shard);
    even_out_holders(true);
    even_out_holders(false);
    choose_owners();
    return std::move(after_);
  }

 private:
  bool may_hold(int shard, int rank, int in_place_of = -1) const {
    const auto shares_host = [&](int other) {
      return other != in_place_of && members_[other].host == members_[rank].host;
    };
    return !members_[rank].hands_over && !after_[shard].contains(rank) &&
           std::ranges::count_if(after_[shard].ranks, shares_host) < most_on_host_;
  }

  void offer(int shard, int rank) {
    if (after_[shard].ranks.size() == wanted_ || !may_hold(shard, rank)) return;
    after_[shard].ranks.push_back(rank);
    held_.add(shard, rank);
  }

  void keep_holders(int shard) {
    std::vector<shard_balancer::entry> holders;
    for (const int rank : before_[shard].ranks) holders.push_back(held_.entry_of(rank));
    std::ranges::sort(holders);
    for (const auto& each : holders) offer(shard, each.rank);
  }

  void add_holders(int shard) {
    const auto is_allowed = [&](const shard_balancer::entry& each) { return may_hold(shard, each.rank); };
    while (after_[shard].ranks.size() < wanted_)
      offer(shard, std::ranges::find_if(held_.lightest_first(), is_allowed)->rank);
  }

  /// A move is free if it adds no transfer: the giver has yet to receive the shard, or the taker has it already.
  void even_out_holders(bool only_if_free) {
    const auto takers = [&](int shard, int from, auto visit) {
      for (const int rank : before_[shard].ranks) {
        if (may_hold(shard, rank, from) && visit(rank)) return;
      }
      if (only_if_free && before_[shard].contains(from)) return;
      for (const auto& each : held_.lightest_first()) {
        if (may_hold(shard, each.rank, from) && visit(each.rank)) return;
      }
    };
    held_.even_out(takers, [&](int shard, int from, int to) { std::ranges::replace(after_[shard].ranks, from, to); });
  }

  void choose_owners() {
    shard_balancer owned{members_};
    for (int shard = 0; shard < std::ssize(after_); ++shard) {
      if (after_[shard].contains(before_[shard].owner)) owned.add(shard, after_[shard].owner = before_[shard].owner);
    }
    for (int shard = 0; shard < std::ssize(after_); ++shard) {
      if (after_[shard].owner >= 0) continue;
      after_[shard].owner = std::ranges::min(after_[shard].ranks, {}, [&](int rank) { return owned.entry_of(rank); });
      owned.add(shard, after_[shard].owner);
    }
    const auto takers = [&](int shard, int /*from*/, auto visit) {
      for (const int rank : after_[shard].ranks) {
        if (visit(rank)) return;
      }
    };
    owned.even_out(takers, [&](int shard, int /*from*/, int to) { after_[shard].owner = to; });
  }

  std::span<const shard_holders> before_;
  std::span<const shard_member> members_;
  shard_map after_;
  shard_balancer held_;
  std::size_t wanted_ = 0;  ///< Holders of each shard.
  int most_on_host_ = 0;    ///< Of those, on one host.
};

GANGWAY_INLINE bool shard_holders::contains(int rank) const { return std::ranges::find(ranks, rank) != ranks.end(); }

GANGWAY_INLINE shard_map place_shards(std::span<const shard_holders> before, std::span<const shard_member> members,
                                      int copies) {
  return shard_planner{before, members, copies}.plan();
}

GANGWAY_INLINE std::vector<shard_move> moves_between(const shard_map& before, const shard_map& after, int members) {
  std::vector<shard_move> moves;
  std::vector<int> sent(members);
  for (int shard = 0; shard < std::ssize(after); ++shard) {
    for (const int to : after[shard].ranks) {
      if (before[shard].contains(to)) continue;
      const int from = std::ranges::min(before[shard].ranks, {}, [&](int rank) { return sent[rank]; });
      ++sent[from];
      moves.push_back({shard, from, to});
    }
  }
  return moves;
}

GANGWAY_INLINE std::vector<int> missing_shards(const shard_map& map) {
  std::vector<int> missing;
  for (int shard = 0; shard < std::ssize(map); ++shard) {
    if (map[shard].ranks.empty()) missing.push_back(shard);
  }
  return missing;
}

}  // namespace gangway::detail
