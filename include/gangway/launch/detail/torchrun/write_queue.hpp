#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

/// Runs writes in order on a thread of its own, so that a file server that stalls does not stop an agent's heartbeats.
class write_queue {
 public:
  write_queue() = default;
  write_queue(const write_queue&) = delete;
  write_queue& operator=(const write_queue&) = delete;
  ~write_queue();

  /// `write` holds `bytes` of memory, and must not throw. Blocks while the queue is full.
  void add(std::size_t bytes, std::function<void()> write);

  void wait_until_empty();

 private:
  void run();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::pair<std::size_t, std::function<void()>>> writes_;  ///< The first stays until it is done.
  std::size_t bytes_ = 0;
  bool is_closing_ = false;
  std::thread thread_;  ///< Started by the first write, which comes after the agent has forked.
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/torchrun/write_queue.ipp>
#endif
