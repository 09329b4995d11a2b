#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>

namespace gangway::detail {

/// Processes one batch on a background thread while the caller fills the next. The two batches are swapped, so their
/// memory is reused. The waits here are bounded only by `work`, which must have its own deadline.
template <class Batch>
class double_buffer {
 public:
  explicit double_buffer(std::function<void(Batch&)> work) : work_{std::move(work)} {}

  /// Waits for the previous batch, and swaps `batch` with it.
  void submit(Batch& batch) {
    finish();
    const std::lock_guard lock{mutex_};
    std::swap(batch, batch_);
    busy_ = true;
    changed_.notify_all();
  }

  /// Waits for the last batch, and rethrows any exception from processing it.
  void finish() {
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [&] { return !busy_; });
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  void run(const std::stop_token& stop) {
    std::unique_lock lock{mutex_};
    while (changed_.wait(lock, stop, [&] { return busy_; })) {
      lock.unlock();
      try {
        work_(batch_);
      } catch (...) {
        failure_ = std::current_exception();
      }
      lock.lock();
      busy_ = false;
      changed_.notify_all();
    }
  }

  std::function<void(Batch&)> work_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool busy_ = false;  ///< While set, the background thread owns `batch_` and `failure_`.
  Batch batch_;
  std::exception_ptr failure_;
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

}  // namespace gangway::detail
