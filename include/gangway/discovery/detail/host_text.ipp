#pragma once

#include <gangway/discovery/detail/host_text.hpp>

namespace gangway::detail {

GANGWAY_INLINE host_entry::host_entry(std::string_view text, std::string place) : place_{std::move(place)} {
  std::string_view rest = take_name(text);
  if (rest.starts_with(':')) {
    rest = trim(rest.substr(1));
    slots = take_count(rest);
  }
  std::optional<int> most;
  while (!rest.empty()) {
    const auto equals = rest.find('=');
    const auto key = equals == std::string_view::npos ? "" : lower_case(trim(rest.substr(0, equals)));
    const bool is_most = key == "max_slots" || key == "max-slots";
    if (!is_most && key != "slots" && key != "cpu" && key != "count") {
      reject(fmt::format("unexpected {}; write one host as NAME, NAME:N or NAME slots=N", excerpt(rest)));
    }
    auto& setting = is_most ? most : slots;
    if (setting) reject("the number of slots is given twice");
    rest = trim(rest.substr(equals + 1));
    setting = take_count(rest);
  }
  if (slots && most && *slots > *most) reject(fmt::format("slots={} is over max_slots={}", *slots, *most));
  if (!slots) slots = most;
}

GANGWAY_INLINE std::string_view host_entry::take_name(std::string_view text) {
  const auto word = text.substr(0, text.find_first_of(blanks));
  std::size_t length = std::min(word.find(':'), word.size());
  if (const auto close = word.find(']'); word.starts_with('[') && close != std::string_view::npos) {
    name = word.substr(1, close - 1);
    length = close + 1;
    if (std::ranges::count(name, ':') < 2) {
      reject(
          fmt::format("{} is no IPv6 address; if it is a heading, put # before it", excerpt(word.substr(0, length))));
    }
  } else if (std::ranges::count(word, ':') > 1) {
    // Whether `::1:4` ends in a number of slots is only clear if they follow.
    if (word == text) reject(fmt::format("{} has two colons; write an IPv6 address as [ADDRESS]:N", excerpt(word)));
    name = word;
    length = word.size();
  } else {
    name = word.substr(0, length);
  }
  if (name.find('@') != std::string::npos) reject("a user name belongs in the ssh configuration, not in a host name");
  if (std::ranges::any_of(name, [](unsigned char letter) { return letter > 127; })) {
    reject(fmt::format("{} has a character outside ASCII, which no host name has", excerpt(name)));
  }
  if (!is_host_name(name)) reject(fmt::format("{} does not start with a host name", excerpt(text)));
  return trim(text.substr(length));
}

GANGWAY_INLINE int host_entry::take_count(std::string_view& rest) const {
  const auto word = rest.substr(0, rest.find_first_of(blanks));
  const auto count = parse_integer<int>(word);
  if (!count || *count < 0 || *count > max_slots) {
    reject(fmt::format("the number of slots should be from 0 to {}, but is {}", max_slots, excerpt(word)));
  }
  rest = trim(rest.substr(word.size()));
  return *count;
}

GANGWAY_INLINE void host_list_builder::add(const host_entry& entry) {
  const int slots = entry.slots.value_or(default_.value_or(1));
  const auto [found, is_new] = seen_.try_emplace(lower_case(entry.name), mention{hosts_.size(), !entry.slots});
  if (is_new) {
    if (hosts_.size() == most_listed_hosts)
      entry.reject(fmt::format("the list is over the limit of {} hosts", most_listed_hosts));
    hosts_.push_back({entry.name, slots});
    return count(entry, slots);
  }
  int& known = hosts_[found->second.position].slots;
  if (rule_ == repeated_host::is_dropped) {
    if (known != slots) entry.reject(fmt::format("{} has {} slots here but {} above", entry.name, slots, known));
  } else if (entry.slots || !found->second.bare) {
    entry.reject(fmt::format("{} is listed again; give all its slots in one place", entry.name));
  } else if (!default_) {
    ++known;
    count(entry, 1);
  }
}

GANGWAY_INLINE void host_list_builder::count(const host_entry& entry, int slots) {
  total_ += slots;
  if (total_ > max_slots) entry.reject(fmt::format("the list is over the limit of {} slots", max_slots));
}

GANGWAY_INLINE std::optional<int> checked_default_slots(std::optional<int> slots) {
  if (slots && *slots < 1) fail(errc::invalid_argument, "slots per host should be at least 1, but is {}", *slots);
  return slots;
}

/// What a spreadsheet, `sinfo` or `kubectl` puts above a column of hosts. It would pass for one of them.
inline bool is_column_heading(std::string_view line) {
  constexpr std::array<std::string_view, 10> headings{"host", "hosts", "hostname", "hostnames", "name",
                                                      "node", "nodes", "nodelist", "ip",        "address"};
  return std::ranges::find(headings, lower_case(line)) != headings.end();
}

GANGWAY_INLINE host_list parse_host_lines(std::string_view text, std::string_view source,
                                          std::optional<int> default_slots, repeated_host rule) {
  host_list_builder hosts{default_slots, rule};
  bool is_first = true;
  for_each_text_line(text, source, [&](const text_line& line) {
    const host_entry entry{line.text, fmt::format("{}:{}", source, line.number)};
    if (std::exchange(is_first, false) && is_column_heading(line.text)) {
      entry.reject(fmt::format("{} looks like a heading; put # before it, or write {}:1 if it is a host",
                               excerpt(line.text), line.text));
    }
    hosts.add(entry);
  });
  return std::move(hosts).finish();
}

}  // namespace gangway::detail
