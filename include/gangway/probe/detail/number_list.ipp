#pragma once

#include <gangway/probe/detail/number_list.hpp>

namespace gangway::detail::probing {

GANGWAY_INLINE std::optional<int> number_below(int limit, std::string_view text) {
  const auto number = parse_integer<int>(trim(text));
  return number && *number >= 0 && *number < limit ? number : std::nullopt;
}

GANGWAY_INLINE std::optional<std::vector<int>> expand_ranges(std::string_view text, int limit) {
  std::vector<int> numbers;
  for (const auto entry : words_of(trim(text), ",")) {
    const auto dash = entry.find('-');
    const auto first = number_below(limit, entry.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : number_below(limit, entry.substr(dash + 1));
    if (!first || !last || *first > *last) return std::nullopt;
    for (int number = *first; number <= *last; ++number) numbers.push_back(number);
    if (std::ssize(numbers) > limit) return std::nullopt;
  }
  return numbers;
}

GANGWAY_INLINE std::vector<int> parse_cpu_list(std::string_view list) {
  auto cpus = expand_ranges(list, 1 << 16).value_or(std::vector<int>{});
  std::ranges::sort(cpus);
  return cpus;
}

}  // namespace gangway::detail::probing
