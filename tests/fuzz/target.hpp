#pragma once

#include <cstdio>
#include <cstdlib>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/error.hpp>

namespace fuzz {

using texts = std::vector<std::string>;

/// A fuzz target. Each source file defines one, named after the file.
struct target {
  target(const char* name, void (*check)(std::string_view), texts (*seeds)()) : check{check}, seeds{seeds} {
    all()[name] = this;
  }

  static std::map<std::string, const target*>& all() {
    static std::map<std::string, const target*> by_name;
    return by_name;
  }

  void (*check)(std::string_view input);
  texts (*seeds)();
};

inline void require(bool holds, const char* property) {
  if (holds) return;
  std::fprintf(stderr, "not true: %s\n", property);
  std::abort();
}

/// A parser's result, or else its error message.
template <class Value>
struct outcome {
  std::optional<Value> value;
  std::string refusal;

  bool operator==(const outcome&) const = default;
};

/// Catches only `gangway::error`. Any other exception escapes, and the fuzzer reports it.
template <class Parse>
auto attempt(Parse parse) -> outcome<decltype(parse())> {
  try {
    return {parse(), ""};
  } catch (const gangway::error& refusal) {
    require(refusal.code() != gangway::errc::system, "bad input is not blamed on the system");
    return {std::nullopt, refusal.what()};
  }
}

/// Removes the first byte, which chooses among a target's settings.
inline std::size_t take_choice(std::string_view& input) {
  return input.empty() ? 0 : static_cast<unsigned char>(std::exchange(input, input.substr(1)).front());
}

/// Every text, prefixed with every first byte below `choices`.
inline texts with_choices(int choices, const texts& bodies) {
  texts all;
  for (int choice = 0; choice < choices; ++choice) {
    for (const std::string& body : bodies) all.push_back(static_cast<char>(choice) + body);
  }
  return all;
}

}  // namespace fuzz
