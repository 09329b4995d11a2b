#pragma once

#include <memory>
#include <thread>

#include <sys/types.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

/// A descriptor that becomes readable when a child exits. A thread waits for the child and leaves it unreaped: a pidfd
/// needs Linux 5.3, and SIGCHLD belongs to the user's program. Do not reap the child before the descriptor is readable.
class exit_watch {
 public:
  explicit exit_watch(pid_t child);
  exit_watch(const exit_watch&) = delete;
  exit_watch& operator=(const exit_watch&) = delete;

  /// Never waits for the child. If it still runs, the thread ends when it does.
  ~exit_watch();

  int get() const { return exited_->get(); }

 private:
  std::shared_ptr<const event_fd> exited_ = std::make_shared<event_fd>();
  std::thread thread_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/os/exit_watch.ipp>
#endif
