#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway::detail::placing {

/// An amount in ten-thousandths, so that sums are exact.
using units = std::int64_t;
/// A sum over many nodes or bundles.
__extension__ using wide_units = __int128;
using unit_map = std::map<std::string, units>;

inline constexpr units one = 10'000;
inline constexpr double largest_amount = 1e14;

/// Drops finer digits, but not the error of a binary fraction: 9.7 is 97000, and 4.00009 is 40000.
units to_units(double amount);

inline double to_amount(wide_units count) { return static_cast<double>(count) / one; }

std::string describe(const unit_map& amounts);

inline bool is_shared_kind(std::string_view name) { return name == "GPU" || name == "NPU"; }
bool is_whole_kind(std::string_view name);

/// What is wrong with an amount wherever it stands, or nothing.
std::string_view flaw_of(std::string_view name, double amount);

/// Checks what `asker` asks for, and drops the zeros.
unit_map demand_of(const std::map<std::string, double>& amounts, std::string_view asker);

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/model/fixed_point.ipp>
#endif
