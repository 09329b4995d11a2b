#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/detail/slurm_lists.hpp>
#include <gangway/net/detail/host_and_port.hpp>

namespace gangway::detail {

class hostlist_reader {
 public:
  explicit hostlist_reader(std::string_view text) : text_{text} {}

  std::vector<std::string> names() &&;

 private:
  static constexpr std::string_view separators = ", \t\r\n";
  static constexpr std::string_view ends_of_text = "[, \t\r\n";

  [[noreturn]] void reject(const std::string& cause) const;

  std::vector<std::string> take_pattern(std::string_view& rest) const;

  /// Consumes one bracket, or the text up to the next.
  std::vector<std::string> take_part(std::string_view& rest) const;

  /// The first number gives the width, so `08-11` keeps its zeros.
  void add_range(std::string_view range, std::vector<std::string>& numbers) const;

  void check_count(std::size_t more) const;

  void check_length(std::string_view name) const;

  std::string_view text_;
  std::vector<std::string> names_;
};

inline std::vector<std::string> hostlist_reader::names() && {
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

inline void hostlist_reader::reject(const std::string& cause) const {
  fail(errc::bad_input, "Slurm host list {}: {}", excerpt(text_), cause);
}

inline std::vector<std::string> hostlist_reader::take_pattern(std::string_view& rest) const {
  std::vector<std::string> names{""};
  while (!rest.empty() && separators.find(rest.front()) == std::string_view::npos) {
    const auto endings = take_part(rest);
    check_count(names.size() * endings.size());
    std::vector<std::string> longer;
    for (const auto& name : names) {
      for (const auto& ending : endings) check_length(longer.emplace_back(name + ending));
    }
    names = std::move(longer);
  }
  return names;
}

inline std::vector<std::string> hostlist_reader::take_part(std::string_view& rest) const {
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

inline void hostlist_reader::add_range(std::string_view range, std::vector<std::string>& numbers) const {
  const auto dash = range.find('-');
  const auto first = range.substr(0, dash);
  const auto low = parse_integer<std::uint64_t>(first);
  const auto high = dash == std::string_view::npos ? low : parse_integer<std::uint64_t>(range.substr(dash + 1));
  if (!low || !high || *low > *high) reject(excerpt(range) + " is neither a number nor an ascending range");
  check_length(first);
  check_count(numbers.size() + std::min<std::uint64_t>(*high - *low, max_hosts) + 1);
  for (std::uint64_t step = 0; step <= *high - *low; ++step) {
    numbers.push_back(fmt::format("{:0{}}", *low + step, first.size()));
  }
}

inline void hostlist_reader::check_count(std::size_t more) const {
  if (names_.size() + more > max_hosts) reject(fmt::format("it names over {} hosts", max_hosts));
}

inline void hostlist_reader::check_length(std::string_view name) const {
  if (name.size() > 255) reject("a name has over 255 characters");
}

GANGWAY_INLINE std::vector<std::string> expand_hostlist(std::string_view text) { return hostlist_reader{text}.names(); }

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
    if (counts.size() + nodes > max_hosts) {
      fail(errc::bad_input, "{} has counts for over {} nodes", source, max_hosts);
    }
    counts.insert(counts.end(), nodes, count);
  }
  return counts;
}

}  // namespace gangway::detail
