#pragma once

#include <cstdlib>

#include <asio/io_context.hpp>

#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/elastic/detail/io/control_client.hpp>
#include <gangway/elastic/detail/worker/placement_client_machine.hpp>
#include <gangway/elastic/placement_client.hpp>

namespace gangway::detail {

/// A worker's client for its own job follows that job from driver to driver.
inline std::string locator_for(const std::string& address) {
  const char* own_driver = std::getenv("GANGWAY_DRIVER");
  const char* locator = std::getenv("GANGWAY_LOCATOR");
  return own_driver != nullptr && locator != nullptr && address == own_driver ? locator : "";
}

}  // namespace gangway::detail

namespace gangway {

/// The connection to the driver, and the background thread that runs it.
struct placement_client::impl {
  asio::io_context context{1};
  std::condition_variable changed;
  detail::control::control_client<detail::control::placement_client_machine> client;
  std::thread thread;

  impl(const std::string& address, const secret& key, duration timeout)
      : client{context,
               address,
               key,
               detail::control::client_hello{},
               timeout,
               [this] { changed.notify_all(); },
               detail::locator_for(address)},
        thread{detail::background_thread([this] {
          client.flush();
          context.run();
        })} {}

  ~impl() {
    std::unique_lock lock{client.mutex};
    client.machine.disconnected({errc::revoked, "its placement_client was destroyed"});
    client.post_flush();
    lock.unlock();
    thread.join();
  }

  placement_group request(detail::control::create_group_request what, const std::string& name) {
    std::unique_lock lock{client.mutex};
    auto reply = client.machine.request(std::move(what), name);
    client.post_flush();
    lock.unlock();
    return detail::private_access::make<placement_group>(reply.get());
  }

  void remove(std::uint64_t group) {
    const std::lock_guard lock{client.mutex};
    client.machine.remove(group);
    client.post_flush();
  }
};

GANGWAY_INLINE placement_client::placement_client(const std::string& address, const secret& key, deadline until)
    : impl_{std::make_shared<impl>(address, key, until.remaining())} {
  std::unique_lock lock{impl_->client.mutex};
  auto& machine = impl_->client.machine;
  machine.remove_from_any_thread = [weak = std::weak_ptr{impl_}](std::uint64_t group) {
    if (const auto alive = weak.lock()) alive->remove(group);
  };
  while (!machine.config() && !machine.end_cause()) impl_->changed.wait(lock);
  if (machine.end_cause()) throw machine.end_cause()->to_error();
}

GANGWAY_INLINE placement_handle placement_client::create(const placement_request& request) {
  return detail::private_access::make<placement_handle>(impl_->request({request}, request.name), request.detached);
}

GANGWAY_INLINE placement_handle placement_client::create_slices(const slice_request& request) {
  return detail::private_access::make<placement_handle>(impl_->request({request}, request.name), request.detached);
}

GANGWAY_INLINE placement_group placement_client::find(const std::string& name) const {
  return impl_->request({name}, name);
}

}  // namespace gangway
