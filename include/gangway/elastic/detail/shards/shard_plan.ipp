#pragma once

#include <algorithm>
#include <iterator>
#include <map>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include <gangway/core/error.hpp>
#include <gangway/elastic/detail/shards/shard_plan.hpp>

namespace gangway::detail {

GANGWAY_INLINE void shard_report::add_held(shard_store& store, const replica& self, const commit_id& newest) {
  if (self.agreed != newest && !store.has_staged(newest)) return;
  for (const int shard : store.held()) shards.push_back(2 * shard + (store[shard].role() == shard_role::owner ? 1 : 0));
}

GANGWAY_INLINE std::vector<std::uint32_t> shard_report::encode() const {
  std::vector<std::uint32_t> words{settings, hands_over};
  words.insert(words.end(), shards.begin(), shards.end());
  return words;
}

GANGWAY_INLINE shard_plan::shard_plan(const shard_store& store, std::span<const std::string> hosts) : store_{store} {
  std::map<std::string_view, int> numbers;
  for (const std::string& host : hosts)
    members_.push_back({numbers.try_emplace(host, static_cast<int>(numbers.size())).first->second});
}

GANGWAY_INLINE shard_map shard_plan::tally(std::span<const std::span<const std::uint32_t>> reports) {
  shard_map found(store_.size());
  for (int rank = 0; rank < std::ssize(reports); ++rank) {
    if (reports[rank][0] == reports[0][0]) continue;
    throw error{
        errc::mismatch,
        fmt::format("the sharded states of rank {} differ from those of rank 0. Attach the same types, with the "
                    "same options and in the same order, and give all members a checkpoint folder or none",
                    rank),
        rank};
  }
  for (int rank = 0; rank < std::ssize(reports); ++rank) {
    members_[rank].hands_over = reports[rank][1] != 0;
    for (const std::uint32_t word : reports[rank].subspan(2)) {
      found.at(word / 2).ranks.push_back(rank);
      if (word % 2 == 1) found[word / 2].owner = rank;
    }
  }
  if (std::ranges::all_of(members_, &shard_member::hands_over))
    throw error{errc::protocol, "every member is to hand its shards over, so none can take them"};
  return found;
}

GANGWAY_INLINE void shard_plan::place(shard_map sources) {
  sources_ = std::move(sources);
  map_.clear();
  for (const auto& state : store_.states()) {
    const auto before = std::span{sources_}.subspan(map_.size(), state->options.shards);
    std::ranges::move(place_shards(before, members_, state->options.copies), std::back_inserter(map_));
  }
  for (std::size_t shard = 0; shard < map_.size(); ++shard) {
    if (sources_[shard].ranks.empty()) sources_[shard].ranks = {map_[shard].owner};
  }
}

GANGWAY_INLINE bool shard_plan::is_hand_over() const {
  return std::ranges::any_of(members_, &shard_member::hands_over);
}

GANGWAY_INLINE std::vector<shard_move> shard_plan::commit_routes() const {
  std::vector<shard_move> routes;
  for (int shard = 0; shard < std::ssize(map_); ++shard) {
    for (const int rank : map_[shard].ranks) {
      if (rank != map_[shard].owner) routes.push_back({shard, map_[shard].owner, rank});
    }
  }
  return routes;
}

}  // namespace gangway::detail
