#pragma once

#include <array>
#include <string>

#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/group/membership.hpp>

/// The line from a process of `run_processes` to its parent. Zero bytes show that it is not frozen, which its group can
/// no longer tell once the others have left. Any other bytes are why it failed.
namespace gangway::detail::pulse {

inline constexpr int line = 3;
inline constexpr int beats_a_timeout = 10;

inline duration interval(const group_options& options) {
  return std::clamp<duration>(options.heartbeat_timeout / beats_a_timeout, std::chrono::milliseconds{1},
                              std::chrono::hours{1});
}

inline void tell(std::string_view text) { ::send(line, text.data(), text.size(), MSG_NOSIGNAL | MSG_DONTWAIT); }

/// Beats until the process ends. The thread owns nothing, so it can run on through `exit`.
inline void start(const group_options& options) {
  ::fcntl(line, F_SETFD, FD_CLOEXEC);
  background_thread([pause = interval(options)] {
    for (;; std::this_thread::sleep_for(pause)) tell({"\0", 1});
  }).detach();
}

/// The parent's end.
class monitor {
 public:
  monitor(descriptor end, const group_options& options) : end_{std::move(end)}, first_beat_by_{options.join_timeout} {}

  const std::string& complaint() const { return complaint_; }

  void read() {
    std::array<char, 4096> block{};
    for (ssize_t count = 0; (count = ::recv(end_.get(), block.data(), block.size(), MSG_DONTWAIT)) > 0;) {
      std::remove_copy(block.begin(), block.begin() + count, std::back_inserter(complaint_), '\0');
      started_ = true;
      missed_ = 0;
    }
  }

  /// To be asked once an interval. Silence is counted in these, so that a job suspended as a whole carries on.
  bool frozen() {
    ++missed_;
    read();
    return missed_ >= beats_a_timeout && (started_ || first_beat_by_.passed());
  }

 private:
  descriptor end_;
  deadline first_beat_by_;
  bool started_ = false;
  int missed_ = 0;
  std::string complaint_;
};

}  // namespace gangway::detail::pulse
