#pragma once

#include <algorithm>
#include <chrono>
#include <ctime>
#include <memory>
#include <optional>
#include <utility>
#include <variant>

#include <fmt/ranges.h>

#include <gangway/core/detail/os/append_file.hpp>
#include <gangway/core/detail/overloaded.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/core/event_json.hpp>
#include <gangway/core/event_log.hpp>

namespace gangway {

namespace detail {
inline constexpr std::string_view event_log_start = R"({"time":)";
}

GANGWAY_INLINE std::function<void(const event&)> open_event_log(const std::filesystem::path& path) {
  auto file =
      std::make_shared<detail::append_file>(detail::append_file::replacing(path, "events", detail::event_log_start));
  return [file = std::move(file)](const event& what) { file->append(to_json(what) + '\n'); };
}

GANGWAY_INLINE std::function<void(const event&)> open_shared_event_log(std::filesystem::path path) {
  using detail::append_file;
  return [path = std::move(path), file = std::make_shared<std::optional<append_file>>()](const event& what) {
    if (!*file) {
      const auto is_epoch = [](const auto& field) { return field.first == "epoch"; };
      const bool continues = std::ranges::any_of(what.fields, is_epoch) && what.number("epoch") > 1;
      *file = append_file::replacing(path, "events", detail::event_log_start,
                                     continues ? append_file::open_mode::append : append_file::open_mode::truncate);
    }
    (*file)->append(to_json(what) + '\n');
  };
}

GANGWAY_INLINE std::string to_text(const event& what) {
  const detail::overloaded format_value{
      [](std::int64_t number) { return std::to_string(number); },
      [](double real) { return fmt::format("{:.6g}", real); },
      [](const std::string& text) {
        const bool needs_quotes = text.empty() || text.find_first_of(detail::whitespace) != std::string::npos;
        return needs_quotes ? fmt::format("{:?}", text) : text;
      },
      [](const std::vector<std::int64_t>& numbers) { return fmt::to_string(fmt::join(numbers, ",")); }};
  const auto unix_ms = std::chrono::floor<std::chrono::milliseconds>(what.time.time_since_epoch()).count();
  const std::time_t seconds = unix_ms / 1000;
  std::tm local{};
  ::localtime_r(&seconds, &local);
  std::string line =
      fmt::format("{:02}:{:02}:{:02}.{:03} {}", local.tm_hour, local.tm_min, local.tm_sec, unix_ms % 1000, what.name);
  for (const auto& [key, value] : what.fields) line += fmt::format(" {}={}", key, std::visit(format_value, value));
  return line;
}

}  // namespace gangway
