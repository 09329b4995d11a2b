#pragma once

#include <atomic>
#include <chrono>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/driver.hpp>
#include <gangway/launch/detail/foreground/signal_watch.hpp>

namespace gangway::detail {

/// Passes this process's signals on to its job, as `run_in_foreground` describes.
class job_signals {
 public:
  job_signals(driver& job, std::vector<int> stop_signals, duration grace_period);

  /// Waits for the job's end. After a stop signal, no blocked output can delay that much beyond the grace period.
  job_result wait();

 private:
  /// After the grace period, for the last output to be read, and then for a sink that is blocked in a write.
  static constexpr duration time_to_flush = std::chrono::seconds{2};
  static constexpr duration time_to_unblock = std::chrono::seconds{5};

  std::vector<int> watched_signals() const;
  void on_signal(int number);
  void on_stop_signal(int number);
  void suspend();

  driver& job_;
  const std::vector<int> stop_signals_;
  const duration grace_period_;
  std::atomic<int> ending_signal_ = 0;
  std::atomic<clock::time_point> flush_by_{clock::time_point::max()};
  signal_watch watch_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/foreground/job_signals.ipp>
#endif
