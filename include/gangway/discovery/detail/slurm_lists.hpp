#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/discovery/host.hpp>

// Slurm's compressed lists. `scontrol` could expand them, but it needs a slurm.conf and exits with 0 on a bad one.
namespace gangway::detail {

/// Reads `a,gpu[01-03,7]` or `rack[1-2]n[1-4]-ib`. The last bracket of a name varies fastest.
class hostlist_reader {
 public:
  explicit hostlist_reader(std::string_view text) : text_{text} {}

  std::vector<std::string> names() &&;

 private:
  static constexpr std::string_view separators = ", \t\r\n";
  static constexpr std::string_view ends_of_text = "[, \t\r\n";

  [[noreturn]] void reject(const std::string& cause) const;

  std::vector<std::string> take_pattern(std::string_view& rest) const;

  /// A bracket, or the text up to one.
  std::vector<std::string> take_part(std::string_view& rest) const;

  /// The first number gives the width, so `08-11` keeps its zeros.
  void add_range(std::string_view range, std::vector<std::string>& numbers) const;

  void require_room(std::size_t more) const;

  void require_short(std::string_view name) const;

  std::string_view text_;
  std::vector<std::string> names_;
};

/// The names in order, with any repeats.
inline std::vector<std::string> expand_hostlist(std::string_view text) { return hostlist_reader{text}.names(); }

/// `2(x3),1` gives 2, 2, 2, 1. `source` names the text in errors.
std::vector<int> expand_task_counts(std::string_view text, std::string_view source);

/// The nodes that the allocation had when this process started; none outside an allocation.
inline std::vector<std::string> slurm_nodes() { return expand_hostlist(variable("SLURM_JOB_NODELIST").value_or("")); }

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/detail/slurm_lists.ipp>
#endif
