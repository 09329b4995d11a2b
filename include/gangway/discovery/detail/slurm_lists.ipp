#pragma once

#include <gangway/discovery/detail/slurm_lists.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::vector<std::string> hostlist_reader::names() && {
  for (auto rest = text_; !rest.empty();) {
    if (separators.find(rest.front()) != std::string_view::npos) {
      rest.remove_prefix(1);
      continue;
    }
    for (std::string& name : take_pattern(rest)) {
      if (!is_host_name(name)) reject(excerpt(name) + " is not a host name");
      names_.push_back(std::move(name));
    }
  }
  return std::move(names_);
}

GANGWAY_INLINE void hostlist_reader::reject(const std::string& cause) const {
  fail(errc::bad_input, "Slurm host list {}: {}", excerpt(text_), cause);
}

GANGWAY_INLINE std::vector<std::string> hostlist_reader::take_pattern(std::string_view& rest) const {
  std::vector<std::string> names{""};
  while (!rest.empty() && separators.find(rest.front()) == std::string_view::npos) {
    const auto endings = take_part(rest);
    require_room(names.size() * endings.size());
    std::vector<std::string> longer;
    for (const auto& name : names) {
      for (const auto& ending : endings) require_short(longer.emplace_back(name + ending));
    }
    names = std::move(longer);
  }
  return names;
}

GANGWAY_INLINE std::vector<std::string> hostlist_reader::take_part(std::string_view& rest) const {
  if (rest.front() != '[') {
    const auto plain = rest.substr(0, rest.find_first_of(ends_of_text));
    rest.remove_prefix(plain.size());
    return {std::string{plain}};
  }
  const auto close = rest.find(']');
  if (close == std::string_view::npos) reject("a bracket is not closed");
  std::vector<std::string> numbers;
  for (std::size_t start = 1; start <= close;) {
    const auto range = rest.substr(start, rest.find_first_of(",]", start) - start);
    add_range(trim(range), numbers);
    start += range.size() + 1;
  }
  rest.remove_prefix(close + 1);
  return numbers;
}

GANGWAY_INLINE void hostlist_reader::add_range(std::string_view range, std::vector<std::string>& numbers) const {
  const auto dash = range.find('-');
  const auto first = range.substr(0, dash);
  const auto low = parse_integer<std::uint64_t>(first);
  const auto high = dash == std::string_view::npos ? low : parse_integer<std::uint64_t>(range.substr(dash + 1));
  if (!low || !high || *low > *high) reject(excerpt(range) + " is neither a number nor a rising range");
  require_short(first);
  require_room(numbers.size() + std::min<std::uint64_t>(*high - *low, most_listed_hosts) + 1);
  for (std::uint64_t step = 0; step <= *high - *low; ++step) {
    numbers.push_back(fmt::format("{:0{}}", *low + step, first.size()));
  }
}

GANGWAY_INLINE void hostlist_reader::require_room(std::size_t more) const {
  if (names_.size() + more > most_listed_hosts) reject(fmt::format("it names over {} hosts", most_listed_hosts));
}

GANGWAY_INLINE void hostlist_reader::require_short(std::string_view name) const {
  if (name.size() > 255) reject("a name has over 255 characters");
}

GANGWAY_INLINE std::vector<int> expand_task_counts(std::string_view text, std::string_view source) {
  std::vector<int> counts;
  for (const auto item : words_of(text, ",")) {
    const auto open = item.ends_with(')') ? item.find("(x") : std::string_view::npos;
    const int count = parse_integer<int>(item.substr(0, open)).value_or(-1);
    const auto repeats = open == std::string_view::npos ? "1" : item.substr(open + 2, item.size() - open - 3);
    const std::size_t nodes = parse_integer<std::uint32_t>(repeats).value_or(0);
    if (count < 0 || count > max_slots || nodes == 0) {
      fail(errc::bad_input, "{}: {} is not a count such as 4 or 4(x2)", source, excerpt(item));
    }
    if (counts.size() + nodes > most_listed_hosts) {
      fail(errc::bad_input, "{} counts over {} nodes", source, most_listed_hosts);
    }
    counts.insert(counts.end(), nodes, count);
  }
  return counts;
}

}  // namespace gangway::detail
