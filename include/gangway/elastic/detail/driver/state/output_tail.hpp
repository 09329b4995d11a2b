#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>

namespace gangway::detail::control {

/// The end of a worker's output, from both streams. The driver keeps it, so that it outlives the worker's host.
class output_tail {
 public:
  /// Empty `text` means that the worker wrote part of a line.
  void add(clock::time_point now, bool is_error, std::string_view text);

  /// When the worker last wrote anything.
  std::optional<clock::time_point> last_at() const { return last_at_; }

  std::vector<std::string> last_lines(std::size_t count) const;

  /// Empty if there is none.
  std::string last_line() const;

  /// The last line on standard error that reports an exception, such as "ValueError: bad label". It is kept apart,
  /// because a long stack trace may follow it.
  const std::string& exception() const { return exception_; }
  clock::time_point exception_at() const { return exception_at_; }

 private:
  static constexpr std::size_t kept_bytes = 4096;

  /// Knows the wording of Python, Java, C++ and Rust.
  void find_exception(clock::time_point now, std::string_view text);

  std::string text_, exception_;
  std::string errors_;  ///< The unfinished line on standard error.
  std::optional<clock::time_point> last_at_;
  clock::time_point exception_at_;
};

/// The last `count` lines of `text` that are not blank, as a terminal would leave them: without escape sequences or
/// overwritten text. Long lines are cut.
std::vector<std::string> last_visible_lines(std::string_view text, std::size_t count);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/state/output_tail.ipp>
#endif
