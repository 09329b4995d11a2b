#pragma once

#include <condition_variable>
#include <exception>
#include <future>
#include <mutex>
#include <optional>
#include <vector>

#include <gangway/elastic/worker.hpp>

#include "handles.hpp"
#include "saved_bytes.hpp"

namespace c_api {

/// Turns `worker::elastic`, which calls its user, into calls that a user makes. `run` has a thread of its own, which
/// lends out each generation's group and runs the commits. So the caller can bound each of its own waits, and no
/// exception passes through its frames.
class worker_thread {
 public:
  worker_thread(std::vector<std::byte> initial, gangway::checkpoint_options checkpoints);

  /// Joins the job, and returns once this worker is out of it.
  void run() noexcept;

  gangway_status next_generation(gangway::duration patience, gangway_group*& group);

  /// The body of `worker::elastic` throws `outcome`, or returns if that is null.
  void end_generation(std::exception_ptr outcome);

  gangway_bytes restore();
  std::shared_future<void> commit(std::vector<gangway_bytes> parts, bool durable);
  void preempt();

  /// Makes `run` return. Returns false if it is still connecting, which cannot be interrupted.
  bool cancel();

 private:
  void join_and_work();
  void work(gangway::worker& self);
  void serve(gangway::process_group& group);
  void require_idle_generation(const char* call) const;

  gangway::state<saved_bytes> state_;

  std::mutex mutex_;
  std::condition_variable changed_;
  gangway::worker* worker_ = nullptr;   ///< While it works.
  std::optional<gangway_group> group_;  ///< While the body runs.
  bool is_lent_ = false;                ///< From `next_generation` to `end_generation`.
  bool is_restored_ = false;            ///< In this generation.
  std::packaged_task<void()> commit_;   ///< Asked for, and not yet begun.
  std::shared_future<void> last_commit_;
  std::optional<std::exception_ptr> outcome_;  ///< Given, and not yet acted on.
  bool has_joined_ = false;
  bool is_preempted_ = false;
  bool is_cancelled_ = false;
  bool has_ended_ = false;

  // These are read once the thread has ended.
  std::exception_ptr failure_;
  bool was_dismissed_ = false;
};

}  // namespace c_api
