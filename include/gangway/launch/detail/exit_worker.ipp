#pragma once

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <future>
#include <thread>

#include <unwind.h>

#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/launch/detail/exit_worker.hpp>

namespace gangway::detail {

/// Forced unwinding, as in `pthread_exit`. That itself would leave the other threads running, and abort under a
/// `catch (...)` that does not rethrow.
class worker_exit {
 public:
  [[noreturn]] static void begin(int status, duration timeout) {
    status_ = status;
    thread_ = std::this_thread::get_id();
    previous_terminate_ = std::set_terminate(on_terminate);
    std::atexit(keep_status);
    watchdog_ = new watchdog;
    try {
      auto finished = watchdog_->finished.get_future();
      watchdog_->thread = background_thread([timeout, ended = std::move(finished)] { exit_after(timeout, ended); });
    } catch (const error&) {  // Ignored: only a destructor that hangs needs it.
    }
    unwind();
  }

 private:
  struct watchdog {
    std::promise<void> finished;
    std::thread thread;
  };

  [[noreturn]] static void unwind() {
    static _Unwind_Exception exception;
    exception = {};
    // Called at the end of a handler that does not rethrow.
    exception.exception_cleanup = [](_Unwind_Reason_Code, _Unwind_Exception*) { unwind(); };
    _Unwind_ForcedUnwind(&exception, on_frame, nullptr);
    finish();
  }

  static _Unwind_Reason_Code on_frame(int /*version*/, _Unwind_Action actions, _Unwind_Exception_Class /*kind*/,
                                      _Unwind_Exception* /*exception*/, _Unwind_Context* /*frame*/, void* /*data*/) {
    if ((actions & _UA_END_OF_STACK) != 0) finish();
    return _URC_NO_REASON;
  }

  [[noreturn]] static void finish() {
    is_finishing_ = true;
    watchdog_->finished.set_value();
    if (watchdog_->thread.joinable()) watchdog_->thread.join();
    std::exit(status_);
  }

  /// The C library lets an exit handler call `exit` again: it runs the remaining handlers, and takes the new status.
  static void keep_status() {
    if (!is_finishing_) finish();
  }

  static void on_terminate() {
    if (std::this_thread::get_id() != thread_ || is_finishing_) return previous_terminate_();
    std::fputs(
        "gangway: a worker exits without flushing the streams of main, because a noexcept function or a joinable "
        "std::thread has stopped the unwinding; use std::jthread\n",
        stderr);
    finish();
  }

  static void exit_after(deadline until, const std::future<void>& finished) {
    finished.wait_until(until.when());
    if (is_finishing_.exchange(true)) return;
    std::fputs("gangway: a worker exits although a destructor in main has not finished\n", stderr);
    std::exit(status_);
  }

  static inline int status_ = 0;
  static inline std::thread::id thread_;
  static inline std::terminate_handler previous_terminate_ = nullptr;
  static inline watchdog* watchdog_ = nullptr;  ///< Never destroyed, because its thread may be the one that exits.
  static inline std::atomic<bool> is_finishing_ = false;
};

GANGWAY_INLINE void exit_worker(int status, duration timeout) { worker_exit::begin(status, timeout); }

}  // namespace gangway::detail
