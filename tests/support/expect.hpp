#pragma once

#include <stdexcept>
#include <string_view>

#include <fmt/format.h>

#include <gangway/core/error.hpp>

/// Catch2's checks belong to the main thread. These throw instead, from any thread or process.
#define EXPECT(...) support::expect(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

/// Expects an error of this kind whose message contains `part`, and gives it.
#define EXPECT_ERROR(expression, code, part) \
  support::expect_error([&] { static_cast<void>(expression); }, code, part, __FILE__, __LINE__)

namespace support {

inline void expect(bool holds, std::string_view claim, const char* file, int line) {
  if (!holds) throw std::logic_error{fmt::format("{}:{}: expected {}", file, line, claim)};
}

template <class Action>
gangway::error expect_error(Action action, gangway::errc code, std::string_view part, const char* file, int line) {
  std::string found = "no error";
  try {
    action();
  } catch (const gangway::error& thrown) {
    if (thrown.code() == code && std::string_view{thrown.what()}.find(part) != std::string_view::npos) return thrown;
    found = fmt::format("error {}: {}", static_cast<int>(thrown.code()), thrown.what());
  }
  throw std::logic_error{
      fmt::format("{}:{}: expected error {} with \"{}\", but got {}", file, line, static_cast<int>(code), part, found)};
}

}  // namespace support
