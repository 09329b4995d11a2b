#pragma once

#include <optional>
#include <string>
#include <vector>

#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/store/tcp_server.hpp>

#include "group/transports.hpp"

namespace support {

/// What the members of a `process_fleet` do: make a call again and again, checking each result, until the group breaks.
struct fleet_plan {
  std::string transport;
  /// One of `all_calls`; "mixed", for a random one each time; "idle", for a receive that nothing ends; or "lonely",
  /// for such an allreduce.
  std::string call;
  int size = 5;
  std::size_t length = 9000;
  std::uint64_t seed = 0;
  std::chrono::milliseconds timeout = 10min;
  std::chrono::milliseconds heartbeat_timeout = 10min;
  /// The kernel refuses them each other's memory, as it does in many containers.
  bool memory_private = false;
};

/// How a member's last call ended.
struct last_words {
  gw::errc code;
  int blamed;
  gw::clock::time_point when;
  std::string message;
};

/// A group of real processes, each this test program again. With `automatic`, they lie on two hosts.
class process_fleet {
 public:
  /// Returns once every member has made its call a first time.
  explicit process_fleet(const fleet_plan& plan);

  gw::detail::child_process& operator[](int rank) { return members_[rank].process; }

  /// Waits for the member to end. Throws if it hangs, crashes or got a wrong result.
  last_words outcome_of(int rank);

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
