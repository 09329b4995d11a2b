#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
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
  explicit member_directory(int capacity) : entries_(capacity), hosts_(capacity, unknown) {}

  const directory_entry& operator[](int number) const { return entries_[number]; }
  bool knows(int number) const { return hosts_[number] != unknown; }

  /// Enough to connect to a member while its entry is still on the way.
  void set_address(int number, std::string address) { entries_[number].address = std::move(address); }

  /// Adds serialized entries, which stand end to end.
  void add(std::string_view entries);

  /// The ranks whose entries are missing, given the peer number of each rank.
  std::vector<int> unknown_ranks(std::span<const int> numbers) const;

  roster roster_of(std::span<const int> numbers) const;

 private:
  static constexpr int unknown = -1;

  std::vector<directory_entry> entries_;
  std::vector<int> hosts_;  ///< Equal for members that can share memory.
  std::map<std::string, int> localities_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/detail/endpoint/member_directory.ipp>
#endif
