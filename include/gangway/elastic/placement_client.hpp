#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

#include <asio/post.hpp>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/elastic/detail/io/control_client.hpp>
#include <gangway/elastic/detail/worker/placement_client_machine.hpp>
#include <gangway/placement/placement_group.hpp>

namespace gangway {

/// Reserves groups in a running driver's ledger, as `ledger` does in its own. Every call is safe from any thread, and
/// none outlasts the driver's heartbeat timeout. Its groups end with it, however it ends, unless they are detached.
class placement_client {
 public:
  /// Throws `errc::unsupported` if the job has no resources.
  placement_client(const std::string& address, const secret& key, deadline until = std::chrono::seconds{30});

  placement_handle create(const placement_request& request);
  placement_handle create_slices(const slice_request& request);

  /// Throws `errc::out_of_range` if no group has that name.
  placement_group find(const std::string& name) const { return ask({name}, name); }

 private:
  using placement_client_machine = detail::control::placement_client_machine;

  struct session {
    asio::io_context context{1};
    std::condition_variable changed;
    detail::control::control_client<placement_client_machine> link;
    std::thread thread;

    session(const std::string& address, const secret& key, duration patience);
    ~session();

    template <class Input>
    void tell(Input&& input) {
      const std::lock_guard lock{link.mutex};
      input(link.machine);
      asio::post(context, [this] { link.flush(); });
    }
  };

  placement_group ask(detail::control::create_group_request order, const std::string& name) const;

  std::shared_ptr<session> session_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/placement_client.ipp>
#endif
