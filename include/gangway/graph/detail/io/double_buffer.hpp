#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>

namespace gangway::detail {

/// Works on one batch in a thread of its own while the caller fills the next. The two batches change places, so their
/// memory is used again. A wait here lasts as long as `work` does, which has to keep its own deadline.
template <class Batch>
class relay {
 public:
  explicit relay(std::function<void(Batch&)> work) : work_{std::move(work)} {}

  /// Exchanges `batch` for the one before, once that is finished.
  void pass(Batch& batch) {
    finish();
    const std::lock_guard lock{mutex_};
    std::swap(batch, batch_);
    busy_ = true;
    changed_.notify_all();
  }

  /// Waits for the last batch, and throws what the work on it threw.
  void finish() {
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [&] { return !busy_; });
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  void serve(const std::stop_token& stop) {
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
  bool busy_ = false;  ///< While it is set, the next two belong to the thread.
  Batch batch_;
  std::exception_ptr failure_;
  std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

}  // namespace gangway::detail
