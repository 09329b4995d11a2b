#pragma once

#include <chrono>
#include <string>

#include <fmt/ranges.h>

#include <gangway/core/detail/json.hpp>
#include <gangway/core/detail/overloaded.hpp>
#include <gangway/core/event.hpp>

namespace gangway {

/// One line of JSON, without its line end: `time` in Unix seconds, `event`, and then the fields.
inline std::string to_json(const event& what) {
  const detail::overloaded written{
      [](std::int64_t number) { return std::to_string(number); },
      [](const std::string& text) { return detail::json_string(text); },
      [](const std::vector<std::int64_t>& numbers) { return fmt::format("[{}]", fmt::join(numbers, ",")); }};
  const std::chrono::duration<double> seconds = what.time.time_since_epoch();
  std::string line = fmt::format(R"({{"time":{:.6f},"event":{})", seconds.count(), detail::json_string(what.name));
  for (const auto& [key, held] : what.fields) {
    line += fmt::format(",{}:{}", detail::json_string(key), std::visit(written, held));
  }
  return line + '}';
}

}  // namespace gangway
