// A key-value table that is sharded over a group. Each entry is stored on two members, so any one member may be lost.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include <gangway/group/process_group.hpp>

/// Each call that takes the group is collective. Each member passes any number of entries or keys.
class sharded_table {
 public:
  struct entry {
    std::uint64_t key = 0;
    std::uint64_t value = 0;
  };

  void put(gangway::process_group& group, std::span<const entry> entries) {
    std::vector<std::vector<entry>> outgoing(group.size());
    for (const entry& each : entries) {
      for (const int holder : holders(group, each.key)) outgoing[holder].push_back(each);
    }
    gangway::ragged<entry> incoming;
    group.all_to_all_uneven(outgoing, incoming);
    for (const entry& each : incoming.values) held_[each.key] = each.value;
  }

  /// Returns the entries for the keys that exist.
  std::map<std::uint64_t, std::uint64_t> get(gangway::process_group& group, std::span<const std::uint64_t> keys) const {
    std::vector<std::vector<std::uint64_t>> questions(group.size());
    for (const std::uint64_t key : keys) questions[holders(group, key).front()].push_back(key);
    gangway::ragged<std::uint64_t> asked;
    group.all_to_all_uneven(questions, asked);

    std::vector<std::vector<entry>> replies(group.size());
    for (int rank = 0; rank < group.size(); ++rank) {
      for (const std::uint64_t key : asked[rank]) {
        if (const auto found = held_.find(key); found != held_.end()) replies[rank].push_back({key, found->second});
      }
    }
    gangway::ragged<entry> answers;
    group.all_to_all_uneven(replies, answers);

    std::map<std::uint64_t, std::uint64_t> found;
    for (const entry& each : answers.values) found[each.key] = each.value;
    return found;
  }

  /// Call it first on each new group. It sends every entry to the members that hold it now.
  void reshard(gangway::process_group& group) {
    std::vector<entry> mine;
    mine.reserve(held_.size());
    for (const auto& [key, value] : held_) mine.push_back({key, value});
    put(group, mine);
    group.barrier();  // Nobody drops an entry until its new holders have it, in case this group fails too.
    std::erase_if(held_,
                  [&](const auto& each) { return std::ranges::count(holders(group, each.first), group.rank()) == 0; });
  }

  std::size_t held() const { return held_.size(); }

 private:
  static std::array<int, 2> holders(const gangway::process_group& group, std::uint64_t key) {
    const auto first = static_cast<int>(key % group.size());
    return {first, (first + 1) % group.size()};
  }

  std::map<std::uint64_t, std::uint64_t> held_;
};
