#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
#include <utility>

#include <asio/post.hpp>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/this_process.hpp>
#include <gangway/elastic/detail/io/control_client.hpp>
#include <gangway/elastic/detail/trace/trace_uploader.hpp>
#include <gangway/elastic/detail/worker/death_watch.hpp>
#include <gangway/elastic/detail/worker/worker_machine.hpp>
#include <gangway/elastic/join_options.hpp>
#include <gangway/group/detail/progress/trace_buffer.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway::detail::control {

/// A worker's link to the driver, on a thread of its own, so that heartbeats go on while the program computes and the
/// driver's word reaches a program that is blocked in a call.
class worker_session {
 public:
  explicit worker_session(const join_options& options);
  worker_session(const worker_session&) = delete;
  worker_session& operator=(const worker_session&) = delete;

  /// Waits for the driver to close the link, so that it has this worker's last word before its exit status.
  ~worker_session();

  /// Uses the machine from any thread.
  template <class Input>
  void tell(Input&& input) {
    const std::lock_guard lock{link_.mutex};
    input(link_.machine);
    if (link_.machine.has_messages()) asio::post(context_, [this] { link_.flush(); });
  }

  /// Waits until `answer(machine)` gives something, and throws if this worker is out of the job first. The driver's
  /// deadlines bound the wait, and the heartbeats vouch for the driver.
  template <class Answer>
  auto await(Answer&& answer) {
    std::unique_lock lock{link_.mutex};
    const worker_machine& machine = link_.machine;
    changed_.wait(lock, [&] { return answer(machine) || machine.ending(); });
    if (!answer(machine)) throw machine.ending()->raised();
    return answer(machine);
  }

  /// Ends the forming of a group if the roster is revoked.
  std::stop_token begin_forming();

  /// Has the group revoked if the roster is, until this is called with none.
  void watch(process_group* group);

  /// None unless the job is traced. Ask once the welcome has come.
  const std::shared_ptr<trace_buffer>& traced() const { return reporter_.recorded(); }

  void throw_if_ended();

 private:
  void react();

  asio::io_context context_{1};
  std::condition_variable changed_;
  std::stop_source forming_;
  process_group* group_ = nullptr;
  bool interrupted_ = false;
  trace_uploader reporter_{context_, [this] { link_.flush(); }};
  control_client<worker_machine> link_;
  std::thread thread_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/worker/worker_session.ipp>
#endif
