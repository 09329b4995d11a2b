#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/placement/detail/model/fixed_point.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE units to_units(double amount) {
  // Most amounts are whole, and `floor` and `lrint` are library calls.
  if (const auto count = static_cast<units>(amount); static_cast<double>(count) == amount) return count * one;
  const double whole = std::floor(amount);
  const auto part = static_cast<units>(std::lrint((amount - whole) * one));
  const bool is_over = whole + static_cast<double>(part) / one > amount * (1 + 1e-15);
  return static_cast<units>(whole) * one + part - (is_over ? 1 : 0);
}

GANGWAY_INLINE std::string describe(const unit_map& amounts) {
  std::string text;
  for (const auto& [name, count] : amounts) {
    text += fmt::format("{}{}={}", text.empty() ? "" : ", ", name, to_amount(count));
  }
  return '{' + text + '}';
}

[[gnu::flatten]] GANGWAY_INLINE std::string_view amount_error(std::string_view name, double amount) {
  if (name.empty() || name == "bundle") return "a resource name cannot be empty or \"bundle\"";
  if (!(amount >= 0 && amount <= largest_amount)) return "the amount must be between 0 and 1e14";
  if (amount > 0 && to_units(amount) == 0) return "the smallest amount is 0.0001";
  return {};
}

/// Like `amount_error`, with the extra rules for what a bundle may request.
inline std::string_view demand_error(std::string_view name, double amount) {
  if (const auto reason = amount_error(name, amount); !reason.empty() || amount == 0) return reason;
  const units count = to_units(amount);
  if (name == "TPU" && count != one && count != 2 * one && count != 4 * one && count != 8 * one) {
    return "a process must take 1, 2, 4 or 8 chips";
  }
  if (count % one == 0) return {};
  if (is_whole_kind(name)) return "these devices cannot be shared, so the amount must be a whole number";
  return is_shared_kind(name) && count > one ? "an amount above one device must be a whole number" : "";
}

GANGWAY_INLINE unit_map demand_of(const std::map<std::string, double>& amounts, std::string_view requester) {
  unit_map demand;
  for (const auto& [name, amount] : amounts) {
    if (const auto reason = demand_error(name, amount); !reason.empty()) {
      fail(errc::invalid_argument, "{} asks for {} of {}: {}", requester, amount, excerpt(name), reason);
    }
    if (amount > 0) demand.emplace(name, to_units(amount));
  }
  return demand;
}

}  // namespace gangway::detail::placing
