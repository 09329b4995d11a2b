#pragma once

#include <optional>
#include <string>
#include <vector>

#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/store/tcp_server.hpp>

#include "group/transports.hpp"

namespace support {

/// What `member_processes` do: repeat a call, checking each result, until the group fails.
struct member_plan {
  std::string transport;
  /// One of `all_calls`; "mixed" for a random one each time; "idle" for a receive that never completes; or "lonely" for
  /// an allreduce that never completes.
  std::string call;
  int size = 5;
  std::size_t length = 9000;
  std::uint64_t seed = 0;
  std::chrono::milliseconds timeout = 10min;
  std::chrono::milliseconds heartbeat_timeout = 10min;
  /// The kernel denies the members access to each other's memory, as in many containers.
  bool memory_private = false;
};

/// How a member's last call ended.
struct member_outcome {
  gw::errc code;
  int blamed;
  gw::clock::time_point when;
  std::string message;
};

/// A group of real processes, each running this test program. With `automatic`, they are on two simulated hosts.
class member_processes {
 public:
  /// Returns once every member has made its call a first time.
  explicit member_processes(const member_plan& plan);

  gw::detail::child_process& operator[](int rank) { return members_[rank].process; }

  /// Waits for the member to end. Throws if it hangs, crashes or got a wrong result.
  member_outcome outcome_of(int rank);

 private:
  struct running {
    gw::detail::child_process process;
    gw::detail::output_pipe output;
    std::string unread;

    std::string next_line();
  };

  gw::secret secret_ = gw::secret::random();
  gw::store::tcp_server store_{secret_};
  std::vector<running> members_;
};

}  // namespace support
