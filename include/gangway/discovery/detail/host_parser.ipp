#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/detail/host_parser.hpp>
#include <gangway/net/detail/host_and_port.hpp>

namespace gangway::detail {

GANGWAY_INLINE host_entry::host_entry(std::string_view text, std::string location) : location_{std::move(location)} {
  std::string_view rest = take_name(text);
  if (rest.starts_with(':')) {
    rest = trim(rest.substr(1));
    slots = take_count(rest);
  }
  std::optional<int> max_setting;
  while (!rest.empty()) {
    const auto equals = rest.find('=');
    const auto key = equals == std::string_view::npos ? "" : lower_case(trim(rest.substr(0, equals)));
    const bool is_max = key == "max_slots" || key == "max-slots";
    if (!is_max && key != "slots" && key != "cpu" && key != "count") {
      reject(fmt::format("unexpected {}; write one host as NAME, NAME:N or NAME slots=N", excerpt(rest)));
    }
    auto& setting = is_max ? max_setting : slots;
    if (setting) reject("the number of slots is given twice");
    rest = trim(rest.substr(equals + 1));
    setting = take_count(rest);
  }
  if (slots && max_setting && *slots > *max_setting)
    reject(fmt::format("slots={} is over max_slots={}", *slots, *max_setting));
  if (!slots) slots = max_setting;
}

GANGWAY_INLINE std::string_view host_entry::take_name(std::string_view text) {
  const auto word = text.substr(0, text.find_first_of(whitespace));
  std::size_t length = std::min(word.find(':'), word.size());
  if (const auto close = word.find(']'); word.starts_with('[') && close != std::string_view::npos) {
    name = word.substr(1, close - 1);
    length = close + 1;
    if (std::ranges::count(name, ':') < 2) {
      reject(fmt::format("{} is not an IPv6 address; if it is a heading, put # before it",
                         excerpt(word.substr(0, length))));
    }
  } else if (std::ranges::count(word, ':') > 1) {
    // `::1:4` could be an address, or an address and slots, so a bare IPv6 address must be followed by `slots=N`.
    if (word == text) reject(fmt::format("{} has two colons; write an IPv6 address as [ADDRESS]:N", excerpt(word)));
    name = word;
    length = word.size();
  } else {
    name = word.substr(0, length);
  }
  if (name.find('@') != std::string::npos) reject("a user name belongs in the ssh configuration, not in a host name");
  if (std::ranges::any_of(name, [](unsigned char letter) { return letter > 127; })) {
    reject(fmt::format("{} has a character outside ASCII, which is not allowed in a host name", excerpt(name)));
  }
  if (!is_host_name(name)) reject(fmt::format("{} does not start with a host name", excerpt(text)));
  return trim(text.substr(length));
}

GANGWAY_INLINE int host_entry::take_count(std::string_view& rest) const {
  const auto word = rest.substr(0, rest.find_first_of(whitespace));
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
    if (hosts_.size() == max_hosts) entry.reject(fmt::format("the list is over the limit of {} hosts", max_hosts));
    hosts_.push_back({entry.name, slots});
    return add_to_total(entry, slots);
  }
  int& known = hosts_[found->second.position].slots;
  if (rule_ == repeated_host::is_dropped) {
    if (known != slots) entry.reject(fmt::format("{} has {} slots here but {} above", entry.name, slots, known));
  } else if (entry.slots || !found->second.bare) {
    entry.reject(fmt::format("{} is listed again; give all its slots in one place", entry.name));
  } else if (!default_) {
    ++known;
    add_to_total(entry, 1);
  }
}

GANGWAY_INLINE void host_list_builder::add_to_total(const host_entry& entry, int slots) {
  total_ += slots;
  if (total_ > max_slots) entry.reject(fmt::format("the list is over the limit of {} slots", max_slots));
}

GANGWAY_INLINE std::optional<int> checked_default_slots(std::optional<int> slots) {
  if (slots && *slots < 1) fail(errc::invalid_argument, "slots per host should be at least 1, but is {}", *slots);
  return slots;
}

/// The column heading that a spreadsheet, `sinfo` or `kubectl` prints, which would otherwise be taken for a host.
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
