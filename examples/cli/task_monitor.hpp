#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>

#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/launch/detail/foreground/console_log.hpp>

#include "progress_line.hpp"

namespace cli {

/// The driver's view of a running task: the progress line, notes of lost workers, and the `progress` event.
/// Rank 0 reports by printing a line, since that is what reaches the driver from any host. Any thread may call.
class task_monitor {
 public:
  static std::string line_for(std::uint64_t generation, const gangway::progress& now) {
    return fmt::format("{} {} {} {}\n", generation, now.done, now.total, now.stage);
  }

  void attach_to(gangway::job_options& options) {
    log_ = std::move(options.on_event);
    options.on_event = [this](const gangway::event& what) {
      const std::scoped_lock lock{mutex_};
      record(what);
      narrate_(what);
    };
    options.on_output = [this](const gangway::worker_output& output) {
      if (!output.is_error) return take_reports(output.lines);
      const std::scoped_lock lock{mutex_};
      line_.erase();
      gangway::detail::print_now(stderr, output.lines);
    };
  }

  void take_reports(std::string_view lines) {
    const std::scoped_lock lock{mutex_};
    for (const std::string_view line : gangway::detail::words_of(lines, "\n")) {
      const auto words = gangway::detail::words_of(line);
      if (words.size() < 4) continue;
      const auto number = [&](int at) { return gangway::detail::parse_integer<std::int64_t>(words[at]).value_or(0); };
      const std::string stage{words[3].begin(), line.end()};
      record({"progress",
              {{"generation", number(0)}, {"stage", stage}, {"done", number(1)}, {"total", number(2)}},
              std::chrono::system_clock::now()});
      line_.show({stage, static_cast<std::uint64_t>(number(1)), static_cast<std::uint64_t>(number(2))});
    }
  }

 private:
  /// The sinks may print, so the line makes way for them.
  void record(const gangway::event& what) {
    line_.erase();
    if (log_) log_(what);
  }

  std::mutex mutex_;
  std::function<void(const gangway::event&)> log_;
  gangway::detail::console_log narrate_;
  progress_line line_;
};

}  // namespace cli
