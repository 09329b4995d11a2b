#pragma once

#include <chrono>
#include <cstdio>
#include <memory>
#include <string>
#include <variant>

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include <gangway/core/detail/os/append_file.hpp>
#include <gangway/core/detail/overloaded.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/core/event_json.hpp>

namespace cli {

/// For people: `14:03:07.250 worker_started rank=1 pid=4711 host=localhost`.
inline std::string event_as_text(const gangway::event& what) {
  const gangway::detail::overloaded written{
      [](std::int64_t number) { return std::to_string(number); },
      [](double real) { return fmt::format("{:.6g}", real); },
      [](const std::string& text) {
        return text.empty() || text.find_first_of(gangway::detail::blanks) != std::string::npos
                   ? fmt::format("{:?}", text)
                   : text;
      },
      [](const std::vector<std::int64_t>& numbers) { return fmt::to_string(fmt::join(numbers, ",")); }};
  const auto since_1970 = std::chrono::floor<std::chrono::milliseconds>(what.time.time_since_epoch()).count();
  const std::time_t seconds = since_1970 / 1000;
  std::tm local{};
  ::localtime_r(&seconds, &local);
  std::string line = fmt::format("{:%T}.{:03} {}", local, since_1970 % 1000, what.name);
  for (const auto& [key, held] : what.fields) line += fmt::format(" {}={}", key, std::visit(written, held));
  return line;
}

/// The sink behind `--events` and `--verbose`.
class event_log {
 public:
  event_log(const std::string& path, bool verbose) : verbose_{verbose} {
    if (!path.empty()) file_ = std::make_shared<append_file>(append_file::replacing(path, "events", R"({"time":)"));
  }

  void operator()(const gangway::event& what) const {
    if (file_) file_->append(to_json(what) + '\n');
    if (verbose_) fmt::print(stderr, "gangway: {}\n", event_as_text(what));
  }

 private:
  using append_file = gangway::detail::append_file;

  std::shared_ptr<append_file> file_;
  bool verbose_;
};

}  // namespace cli
