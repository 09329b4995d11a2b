#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/host.hpp>

// The one grammar of `-H` items, hostfile lines and script output.
namespace gangway::detail {

inline constexpr std::size_t most_host_text_bytes = std::size_t{16} << 20;

/// Reads `name`, `name:4`, `[::1]:4` or `name slots=4 max_slots=8`.
class host_entry {
 public:
  /// `place` starts each error.
  host_entry(std::string_view text, std::string place);

  [[noreturn]] void reject(std::string_view cause) const { fail(errc::bad_input, "{}: {}", place_, cause); }

  std::string name;
  std::optional<int> slots;

 private:
  /// Gives what follows the name.
  std::string_view take_name(std::string_view text);

  int take_count(std::string_view& rest) const;

  std::string place_;
};

/// What it means when a host comes again.
enum class repeated_host {
  adds_a_slot,  ///< As in Open MPI and PBS, where neither mention has a number.
  is_dropped,   ///< As from a script, where both give the same number.
};

/// Gathers entries into a list, in their order.
class host_list_builder {
 public:
  host_list_builder(std::optional<int> default_slots, repeated_host rule) : default_{default_slots}, rule_{rule} {}

  void add(const host_entry& entry);

  host_list finish() && { return std::move(hosts_); }

 private:
  struct mention {
    std::size_t position;
    bool bare;
  };

  void count(const host_entry& entry, int slots);

  std::optional<int> default_;
  repeated_host rule_;
  host_list hosts_;
  std::int64_t total_ = 0;
  std::unordered_map<std::string, mention> seen_;
};

std::optional<int> checked_default_slots(std::optional<int> slots);

host_list parse_host_lines(std::string_view text, std::string_view source, std::optional<int> default_slots,
                           repeated_host rule);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/detail/host_text.ipp>
#endif
