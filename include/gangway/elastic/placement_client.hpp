#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

#include <asio/post.hpp>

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
  placement_client(const std::string& address, const secret& key, deadline until = std::chrono::seconds{30})
      : session_{std::make_shared<session>(address, key, until.remaining())} {
    std::unique_lock lock{session_->link.mutex};
    auto& machine = session_->link.machine;
    machine.remover_of = [weak = std::weak_ptr{session_}](std::uint64_t group) {
      return [weak, group] {
        if (const auto alive = weak.lock())
          alive->tell([group](placement_client_machine& self) { self.remove(group); });
      };
    };
    session_->changed.wait(lock, [&] { return machine.terms() || machine.ending(); });
    if (machine.ending()) throw machine.ending()->raised();
  }

  placement_handle create(const placement_request& request) {
    return detail::private_access::make<placement_handle>(ask({request}, request.name), request.detached);
  }
  placement_handle create_slices(const slice_request& request) {
    return detail::private_access::make<placement_handle>(ask({request}, request.name), request.detached);
  }

  /// Throws `errc::out_of_range` if no group has that name.
  placement_group find(const std::string& name) const { return ask({name}, name); }

 private:
  using placement_client_machine = detail::control::placement_client_machine;

  struct session {
    asio::io_context context{1};
    std::condition_variable changed;
    detail::control::control_client<placement_client_machine> link;
    std::thread thread;

    session(const std::string& address, const secret& key, duration patience)
        : link{context, address, key, detail::control::client_hello{}, patience, [this] { changed.notify_all(); }},
          thread{detail::background_thread([this] {
            link.flush();
            context.run();
          })} {}
    ~session() {
      tell([](placement_client_machine& self) { self.disconnected({errc::revoked, "its client is gone"}); });
      thread.join();
    }

    template <class Input>
    void tell(Input&& input) {
      const std::lock_guard lock{link.mutex};
      input(link.machine);
      asio::post(context, [this] { link.flush(); });
    }
  };

  placement_group ask(detail::control::create_group_request order, const std::string& name) const {
    std::future<placement_client_machine::news> answer;
    session_->tell([&](placement_client_machine& self) { answer = self.ask(std::move(order), name); });
    return detail::private_access::make<placement_group>(answer.get());
  }

  std::shared_ptr<session> session_;
};

}  // namespace gangway
