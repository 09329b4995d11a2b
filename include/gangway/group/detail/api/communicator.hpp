#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <tuple>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/group/detail/api/session.hpp>
#include <gangway/group/detail/collectives/allgather.hpp>
#include <gangway/group/request.hpp>

namespace gangway::detail {

/// A call on a group, with its types erased.
struct call_plan {
  call_signature call;
  algorithm steps;
  arguments given;
  reducer reduction;
  int tag = 0;
};

/// Something that serves the other members for as long as they need it, even after its maker has done with it.
struct background_service {
  virtual ~background_service() = default;
  virtual bool finished() const = 0;
  /// The group has been given another timeout.
  virtual void set_timeout(duration timeout) = 0;
};

/// What a `process_group` is, below its types: some members of a session, and the running of calls among them.
class communicator {
 public:
  communicator(std::shared_ptr<session> stay, layout members, duration timeout);
  communicator(const communicator&) = delete;
  communicator& operator=(const communicator&) = delete;
  ~communicator();

  const layout& group() const { return *layout_; }
  waiter& driver() const { return *session_->driver; }
  std::uint64_t generation() const { return session_->generation; }
  /// While this is held, destroying the group does not yet close its connections.
  std::shared_ptr<const session> stay() const { return session_; }
  duration timeout() const { return timeout_; }
  void set_timeout(duration timeout);

  /// Keeps `newcomer` alive until it has finished, or this handle is destroyed.
  void lodge(std::shared_ptr<background_service> newcomer);

  void on_revoked(std::function<void(const error&)> callback);

  /// From now on, every call on this group and its subgroups.
  void record_in(std::shared_ptr<trace_buffer> calls);

  received run(call_plan&& plan, blocking_mode mode) const;

  request run(call_plan&& plan, nonblocking_t mode) const;

  /// `call` must stay where it is until it is done.
  void start_quietly(operation& call, call_plan plan) const { driver().start_quietly(call, prepare(call, plan)); }

  std::unique_ptr<communicator> split(int color, int key) const;

 private:
  struct beginning {
    const call_plan& plan;
    const layout& group;

    task operator()(exchange& post, operation& call) const;
  };

  beginning prepare(operation& call, call_plan& plan) const;

  std::shared_ptr<session> session_;
  std::shared_ptr<const layout> layout_;
  std::atomic<duration> timeout_;
  std::atomic<bool> listens_ = false;
  std::mutex lodgers_mutex_;
  std::vector<std::shared_ptr<background_service>> lodgers_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/detail/api/communicator.ipp>
#endif
