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

#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/host.hpp>

// The one grammar of `-H` items, hostfile lines and script output.
namespace gangway::detail {

inline constexpr std::size_t most_host_text_bytes = std::size_t{16} << 20;

/// Reads `name`, `name:4`, `[::1]:4` or `name slots=4 max_slots=8`.
class host_entry {
 public:
  /// `place` starts each error.
  host_entry(std::string_view text, std::string place) : place_{std::move(place)} {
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

  [[noreturn]] void reject(std::string_view cause) const { fail(errc::bad_input, "{}: {}", place_, cause); }

  std::string name;
  std::optional<int> slots;

 private:
  /// Gives what follows the name.
  std::string_view take_name(std::string_view text) {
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

  int take_count(std::string_view& rest) const {
    const auto word = rest.substr(0, rest.find_first_of(blanks));
    const auto count = parse_integer<int>(word);
    if (!count || *count < 0 || *count > max_slots) {
      reject(fmt::format("the number of slots should be from 0 to {}, but is {}", max_slots, excerpt(word)));
    }
    rest = trim(rest.substr(word.size()));
    return *count;
  }

  std::string place_;
};

/// What it means when a host comes again.
enum class repeated_host {
  adds_a_slot,  ///< As in Open MPI and PBS, where neither mention has a number.
  is_dropped,   ///< As from a script, where both give the same number.
};

/// Gathers entries into a list, in their order.
class host_list_builder {
 public:
  host_list_builder(std::optional<int> default_slots, repeated_host rule) : default_{default_slots}, rule_{rule} {}

  void add(const host_entry& entry) {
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

  host_list finish() && { return std::move(hosts_); }

 private:
  struct mention {
    std::size_t position;
    bool bare;
  };

  void count(const host_entry& entry, int slots) {
    total_ += slots;
    if (total_ > max_slots) entry.reject(fmt::format("the list is over the limit of {} slots", max_slots));
  }

  std::optional<int> default_;
  repeated_host rule_;
  host_list hosts_;
  std::int64_t total_ = 0;
  std::unordered_map<std::string, mention> seen_;
};

inline std::optional<int> checked_default_slots(std::optional<int> slots) {
  if (slots && *slots < 1) fail(errc::invalid_argument, "slots per host should be at least 1, but is {}", *slots);
  return slots;
}

/// What a spreadsheet, `sinfo` or `kubectl` puts above a column of hosts. It would pass for one of them.
inline bool is_column_heading(std::string_view line) {
  constexpr std::array<std::string_view, 10> headings{"host", "hosts", "hostname", "hostnames", "name",
                                                      "node", "nodes", "nodelist", "ip",        "address"};
  return std::ranges::find(headings, lower_case(line)) != headings.end();
}

inline host_list parse_host_lines(std::string_view text, std::string_view source, std::optional<int> default_slots,
                                  repeated_host rule) {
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
