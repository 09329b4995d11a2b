#pragma once

#include <array>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/group/membership.hpp>

/// The line from a process of `run_processes` to its parent. Zero bytes show that it is not frozen, which its group can
/// no longer tell once the others have left. Any other bytes are why it failed.
namespace gangway::detail::pulse {

inline constexpr int line = 3;
inline constexpr int beats_a_timeout = 10;

duration interval(const group_options& options);

inline void tell(std::string_view text) { ::send(line, text.data(), text.size(), MSG_NOSIGNAL | MSG_DONTWAIT); }

/// Beats until the process ends. The thread owns nothing, so it can run on through `exit`.
void start(const group_options& options);

/// The parent's end.
class monitor {
 public:
  monitor(descriptor end, const group_options& options) : end_{std::move(end)}, first_beat_by_{options.join_timeout} {}

  const std::string& complaint() const { return complaint_; }

  void read();

  /// To be asked once an interval. Silence is counted in these, so that a job suspended as a whole carries on.
  bool frozen();

 private:
  descriptor end_;
  deadline first_beat_by_;
  bool started_ = false;
  int missed_ = 0;
  std::string complaint_;
};

}  // namespace gangway::detail::pulse

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/pulse.ipp>
#endif
