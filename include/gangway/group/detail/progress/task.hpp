#pragma once

#include <coroutine>
#include <utility>

namespace gangway::detail {

/// A collective, or one step of it, as a coroutine. It starts when resumed or awaited, and continues on whichever
/// thread next drives the engine. An exception propagates to that thread, which revokes the group.
class [[nodiscard]] task {
 public:
  struct promise_type {
    std::coroutine_handle<> caller = std::noop_coroutine();

    task get_return_object() { return task{std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() noexcept { return {}; }
    auto final_suspend() noexcept {
      struct return_to_caller : std::suspend_always {
        std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> ended) noexcept {
          return ended.promise().caller;
        }
      };
      return return_to_caller{};
    }
    void return_void() {}
    void unhandled_exception() { throw; }
  };

  task() = default;
  task(task&& other) noexcept : handle_{std::exchange(other.handle_, nullptr)} {}
  task& operator=(task other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~task() {
    if (handle_) handle_.destroy();
  }

  std::coroutine_handle<> handle() const { return handle_; }

  bool await_ready() const noexcept { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) noexcept {
    handle_.promise().caller = caller;
    return handle_;
  }
  void await_resume() const noexcept {}

 private:
  explicit task(std::coroutine_handle<promise_type> handle) : handle_{handle} {}

  std::coroutine_handle<promise_type> handle_;
};

}  // namespace gangway::detail
