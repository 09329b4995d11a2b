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

// The parser for `-H` items, hostfile lines and the output of discovery scripts, which share one grammar.
namespace gangway::detail {

inline constexpr std::size_t max_host_text_bytes = std::size_t{16} << 20;

/// Parses `name`, `name:4`, `[::1]:4` or `name slots=4 max_slots=8`.
class host_entry {
 public:
  /// `location`, such as `hosts.txt:3`, is the prefix of each error.
  host_entry(std::string_view text, std::string location);

  [[noreturn]] void reject(std::string_view cause) const { fail(errc::bad_input, "{}: {}", location_, cause); }

  std::string name;
  std::optional<int> slots;

 private:
  /// Returns the text after the name.
  std::string_view take_name(std::string_view text);

  int take_count(std::string_view& rest) const;

  std::string location_;
};

/// How to treat a host that is listed more than once.
enum class repeated_host {
  adds_a_slot,  ///< As in Open MPI and PBS. Neither mention may have a number.
  is_dropped,   ///< For scripts. Both mentions must give the same number.
};

/// Collects entries into a `host_list`, in order, and enforces the limits.
class host_list_builder {
 public:
  host_list_builder(std::optional<int> default_slots, repeated_host rule) : default_{default_slots}, rule_{rule} {}

  void add(const host_entry& entry);

  host_list finish() && { return std::move(hosts_); }

 private:
  struct mention {
    std::size_t position;
    bool bare;  ///< It had no number of slots.
  };

  void add_to_total(const host_entry& entry, int slots);

  std::optional<int> default_;
  repeated_host rule_;
  host_list hosts_;
  std::int64_t total_ = 0;
  std::unordered_map<std::string, mention> seen_;
};

std::optional<int> checked_default_slots(std::optional<int> slots);

/// One host per line. `source` names the text in errors.
host_list parse_host_lines(std::string_view text, std::string_view source, std::optional<int> default_slots,
                           repeated_host rule);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/detail/host_parser.ipp>
#endif
