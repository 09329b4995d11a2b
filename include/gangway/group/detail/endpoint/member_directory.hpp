#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/group/roster.hpp>

namespace gangway::detail {

/// What every member learns about each of the others, once.
struct directory_entry {
  int number = 0;
  std::uint64_t id = 0;
  int pid = 0;
  std::string host, locality, address;

  auto fields() { return std::tie(number, id, pid, host, locality, address); }
};

/// The members of a mesh, by peer number. It has no I/O.
class member_directory {
 public:
  /// Empty for an unknown member.
  const directory_entry& operator[](int number) const;
  bool knows(int number) const { return entries_.contains(number); }

  /// Enough to connect to a member while its entry is still on the way.
  void expect(int number, std::string address) { expected_ = {.number = number, .address = std::move(address)}; }

  /// Adds serialized entries, which stand end to end.
  void add(std::string_view entries);

  template <class IsMember>
  void keep_only(IsMember is_member) {
    std::erase_if(entries_, [&](const auto& each) { return !is_member(each.first); });
  }

  /// Completes the directory, given the peer number of each rank. `fetch(rank)` returns entries that include that
  /// rank's.
  template <class Fetch>
  void learn(std::span<const int> numbers, Fetch fetch) {
    for (int rank = 0; rank < std::ssize(numbers); ++rank) {
      if (!knows(numbers[rank])) add(fetch(rank));
    }
  }

  roster roster_of(std::span<const int> numbers) const;

 private:
  std::unordered_map<int, directory_entry> entries_;
  directory_entry expected_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/detail/endpoint/member_directory.ipp>
#endif
