#pragma once

#include <charconv>
#include <chrono>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include <gangway/core/deadline.hpp>

// Helpers for declaring subcommands and flags. CLI11 is slow to compile, so only main.cpp may include this header or
// any *_flags.hpp.
namespace cli {

/// Runs the selected subcommand, and returns its exit status.
using action = std::function<int()>;

template <class Command>
struct subcommand {
  CLI::App& flags;
  Command& command;
};

/// Adds a subcommand. If the command line selects it, parsing sets `chosen` to run it.
template <class Command>
subcommand<Command> add(CLI::App& app, action& chosen, const std::string& name, const std::string& summary) {
  const auto command = std::make_shared<Command>();
  auto* flags = app.add_subcommand(name, summary);
  flags->final_callback([&chosen, command] { chosen = [command] { return command->run(); }; });
  return {*flags, *command};
}

/// Adds a flag with one value, which is passed to `store`. `value_name` is its placeholder in the help.
inline CLI::Option* add_value(CLI::App& flags, const std::string& name, const std::string& value_name,
                              const std::function<void(const std::string&)>& store, const std::string& help) {
  return flags.add_option_function(name, store, help)->type_name(value_name);
}

/// `target` is a string or an optional string. An empty value is rejected, since it usually is an unset shell variable.
template <class Target>
CLI::Option* add_text(CLI::App& flags, const std::string& name, const std::string& value_name, Target& target,
                      const std::string& help) {
  const auto store = [name, &target](const std::string& text) {
    if (text.empty()) throw CLI::ValidationError{name, "the value is empty"};
    target = text;
  };
  return add_value(flags, name, value_name, store, help);
}

/// The decimal number in `text`, if it is in the range. CLI11's own conversion would read 010 as 8, and clamp a number
/// that overflows.
template <class T>
std::optional<T> parse_in_range(const std::string& text, T least, T most) {
  T value{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec == std::errc{} && result.ptr == end && value >= least && value <= most) return value;
  return std::nullopt;
}

template <class T, class Target>
CLI::Option* add_number(CLI::App& flags, const std::string& name, Target& target, T least, T most,
                        const std::string& help) {
  const auto store = [=, &target](const std::string& text) {
    const auto value = parse_in_range(text, least, most);
    if (!value)
      throw CLI::ValidationError{name, fmt::format("{} is not a whole number from {} to {}", text, least, most)};
    target = T{*value};
  };
  return add_value(flags, name, "N", store, help);
}

inline gangway::duration parse_seconds(const std::string& flag, const std::string& text) {
  const auto seconds = parse_in_range(text, 0.001, 1e9);
  if (!seconds) throw CLI::ValidationError{flag, text + " is not a number of seconds from 0.001 to 1e9"};
  return std::chrono::round<gangway::duration>(std::chrono::duration<double>{*seconds});
}

inline CLI::Option* add_seconds(CLI::App& flags, const std::string& name, std::optional<gangway::duration>& target,
                                const std::string& help) {
  const auto store = [name, &target](const std::string& text) { target = parse_seconds(name, text); };
  return add_value(flags, name, "SECONDS", store, help);
}

/// The non-empty items of a list, without the whitespace around them.
inline std::vector<std::string> list_items(const std::string& list, const std::string& separators) {
  constexpr const char* whitespace = " \t\r\n";
  std::vector<std::string> items;
  for (std::size_t start = 0; (start = list.find_first_not_of(separators + whitespace, start)) != std::string::npos;) {
    std::string& item = items.emplace_back(list, start, list.find_first_of(separators, start) - start);
    start += item.size();
    item.erase(item.find_last_not_of(whitespace) + 1);
  }
  return items;
}

/// Splits `KEY=VALUE` at the first `=`. Returns nothing if there is none.
inline std::optional<std::pair<std::string, std::string>> key_and_value(const std::string& item) {
  const auto equals = item.find('=');
  if (equals == std::string::npos) return std::nullopt;
  const auto stripped = [](const std::string& text) {
    const auto items = list_items(text, "");
    return items.empty() ? "" : items.front();
  };
  return std::pair{stripped(item.substr(0, equals)), stripped(item.substr(equals + 1))};
}

/// Adds a flag that takes `NAME=N,...` and may be repeated.
inline CLI::Option* add_resources(CLI::App& flags, const std::string& name, std::map<std::string, double>& amounts,
                                  const std::string& help) {
  const auto store = [name, &amounts](const std::string& list) {
    for (const std::string& item : list_items(list, ",")) {
      const auto [resource, text] = key_and_value(item).value_or(std::pair{"", ""});
      const auto amount = parse_in_range(text, 0.0, std::numeric_limits<double>::max());
      if (resource.empty() || !amount || std::signbit(*amount)) {
        throw CLI::ValidationError{name, fmt::format("{:?} is not NAME=N with an N of 0 or more", item)};
      }
      if (!amounts.emplace(resource, *amount).second) throw CLI::ValidationError{name, resource + " is given twice"};
    }
  };
  return add_value(flags, name, "NAME=N,...", store, help)->trigger_on_parse();
}

}  // namespace cli
