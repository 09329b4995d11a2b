#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace gangway {

/// The progress of one stage of a long task. `total` is 0 if it is unknown.
struct progress {
  std::string_view stage;
  std::uint64_t done = 0;
  std::uint64_t total = 0;
};

/// Called often, on the thread that does the work. It may be empty.
using progress_callback = std::function<void(const progress&)>;

namespace detail {

inline void report_progress(const progress_callback& listener, const progress& now) {
  if (listener) listener(now);
}

}  // namespace detail
}  // namespace gangway
