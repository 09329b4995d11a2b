#pragma once

#include <chrono>
#include <cstdio>
#include <string>
#include <string_view>

#include <fmt/format.h>
#include <unistd.h>

#include <gangway/core/deadline.hpp>
#include <gangway/graph/progress.hpp>

#include "bar.hpp"

namespace cli {

/// A progress bar on the standard error, redrawn in place and erased at the end. It is shown only on a terminal.
class progress_line {
 public:
  explicit progress_line(bool enabled = true) : enabled_{enabled && ::isatty(STDERR_FILENO) == 1} {}
  progress_line(const progress_line&) = delete;
  progress_line& operator=(const progress_line&) = delete;
  ~progress_line() { erase(); }

  gangway::progress_callback callback() {
    return [this](const gangway::progress& now) { show(now); };
  }

  void erase() {
    if (!stage_.empty()) std::fputs("\r\x1b[K", stderr);
    stage_.clear();
  }

  void show(const gangway::progress& now) {
    if (!enabled_ || (now.stage == stage_ && !next_redraw_.passed())) return;
    stage_ = now.stage;
    next_redraw_ = std::chrono::milliseconds{100};
    std::string line = stage_ + "...";
    if (now.total > 0) {
      const double share = static_cast<double>(now.done) / static_cast<double>(now.total);
      line = fmt::format("{} ▕{}▏{:3.0f}% {:.1f} s", stage_, bar(share, 24), 100 * share,
                         std::chrono::duration<double>{gangway::clock::now() - start_}.count());
    }
    // Line wrapping is turned off meanwhile, since a line that wrapped in a narrow window could not be overwritten.
    std::fputs(fmt::format("\r\x1b[?7l{}\x1b[K\x1b[?7h", line).c_str(), stderr);
  }

 private:
  bool enabled_;
  std::string stage_;  ///< Empty while no line is shown.
  gangway::clock::time_point start_ = gangway::clock::now();
  gangway::deadline next_redraw_ = start_;
};

}  // namespace cli
