#pragma once

#include <functional>
#include <memory>
#include <string>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include <gangway/core/detail/text.hpp>

// How subcommands and their flags are declared. CLI11 is slow to compile, so keep this to main.cpp.
namespace cli {

/// What the subcommand that was given does.
using action = std::function<int()>;

template <class Command>
struct subcommand {
  CLI::App& flags;
  Command& command;
};

/// Adds a subcommand, which becomes the `chosen` action if it is given.
template <class Command>
subcommand<Command> add(CLI::App& app, action& chosen, const std::string& name, const std::string& summary) {
  const auto command = std::make_shared<Command>();
  auto* flags = app.add_subcommand(name, summary);
  flags->final_callback([&chosen, command] { chosen = [command] { return command->run(); }; });
  return {*flags, *command};
}

inline CLI::Option* add_path(CLI::App& flags, const std::string& name, const std::string& kind, std::string& path,
                             const std::string& help) {
  const auto is_given = [](const std::string& text) { return std::string{text.empty() ? "the path is empty" : ""}; };
  return flags.add_option(name, path, help)->type_name(kind)->check(is_given);
}

/// Decimal only. Left to itself, CLI11 reads 010 as 8, and turns a number that is too large into the largest.
template <class T, class Target>
CLI::Option* add_number(CLI::App& flags, const std::string& name, Target& target, T least, T most,
                        const std::string& help) {
  const auto store = [=, &target](const std::string& text) {
    const auto value = gangway::detail::parse_integer<T>(text);
    if (!value || *value < least || *value > most) {
      throw CLI::ValidationError{name, fmt::format("{} is not a whole number from {} to {}", text, least, most)};
    }
    target = T{*value};
  };
  return flags.add_option_function<std::string>(name, store, help)->type_name("N");
}

}  // namespace cli
