// How an agent detects a worker's death at once, through a robust mutex in shared memory. Sockets, pipes and pidfds
// report a death only after the process's memory has been freed, which takes 100 ms for a gigabyte. The kernel releases
// a robust mutex before that.
#pragma once

#include <atomic>
#include <functional>
#include <stop_token>
#include <string>
#include <thread>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/shared_memory.hpp>

namespace gangway::detail::death_watch {

/// The worker's end: it holds the mutex. The same thread must construct and destroy it. A worker that cannot open the
/// path, for example in its own container, runs without it; its death is then only detected later.
class holder {
 public:
  explicit holder(const std::string& path);
  holder(const holder&) = delete;
  holder& operator=(const holder&) = delete;
  ~holder();

  bool is_abandoned() const;

 private:
  shared_memory memory_;
  bool is_locked_ = false;
};

/// The agent's end: it waits for the mutex on a background thread, and calls `on_death` there if its owner dies.
class watcher {
 public:
  explicit watcher(std::function<void()> on_death);
  watcher(const watcher&) = delete;
  watcher& operator=(const watcher&) = delete;
  ~watcher();

  /// What the worker passes to `holder`.
  std::string path() const { return memory_.path(); }

  /// The process that holds the mutex, or did. 0 if none has yet.
  pid_t holder_pid() const { return holder_pid_; }
  bool is_held() const { return holder_pid_ != 0 && !is_over_; }

  /// Tells a worker that waits for a new driver that it is to be killed, once it has saved and let go of the mutex.
  void abandon() const;

 private:
  /// Returns false if the worker released the mutex, or this watcher is being destroyed.
  bool wait_for_death();

  shared_memory memory_;
  std::atomic<pid_t> holder_pid_ = 0;
  std::atomic<bool> is_over_ = false;
  std::stop_source stop_;
  std::thread thread_;
};

}  // namespace gangway::detail::death_watch

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/worker/death_watch.ipp>
#endif
