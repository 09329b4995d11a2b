// Resource amounts as fixed-point integers, and the rules for which amounts are valid.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail::placing {

/// An amount in ten-thousandths, so that sums are exact.
using units = std::int64_t;
/// A sum over many nodes or bundles.
__extension__ using wide_units = __int128;
using unit_map = std::map<std::string, units>;

inline constexpr units one = 10'000;
inline constexpr double largest_amount = 1e14;

/// Truncates to four decimals, allowing for floating-point error: 9.7 becomes 97000, and 4.00009 becomes 40000.
units to_units(double amount);

inline double to_amount(wide_units count) { return static_cast<double>(count) / one; }

/// Such as "{CPU=2, GPU=0.5}".
std::string describe(const unit_map& amounts);

/// Built-in device kinds: those that bundles can share, and those that they cannot.
// These run for each resource of each node. `flatten` turns the comparisons into a few instructions, not calls.
[[gnu::flatten]] inline bool is_shared_kind(std::string_view name) { return name == "GPU" || name == "NPU"; }
[[gnu::flatten]] inline bool is_whole_kind(std::string_view name) {
  return name == "TPU" || name == "neuron_cores" || name == "HPU" || name == "RBLN";
}

/// Why an amount is invalid, in a node or in a bundle. Empty if it is valid.
std::string_view amount_error(std::string_view name, double amount);

/// Validates and converts requested amounts, and drops zeros. `requester` is the subject of error messages.
unit_map demand_of(const std::map<std::string, double>& amounts, std::string_view requester);

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/model/fixed_point.ipp>
#endif
