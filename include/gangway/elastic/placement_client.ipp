#pragma once

#include <gangway/core/detail/private_access.hpp>
#include <gangway/elastic/placement_client.hpp>

namespace gangway {

GANGWAY_INLINE placement_client::placement_client(const std::string& address, const secret& key, deadline until)
    : session_{std::make_shared<session>(address, key, until.remaining())} {
  std::unique_lock lock{session_->link.mutex};
  auto& machine = session_->link.machine;
  machine.remover_of = [weak = std::weak_ptr{session_}](std::uint64_t group) {
    return [weak, group] {
      if (const auto alive = weak.lock()) alive->tell([group](placement_client_machine& self) { self.remove(group); });
    };
  };
  session_->changed.wait(lock, [&] { return machine.terms() || machine.ending(); });
  if (machine.ending()) throw machine.ending()->raised();
}

GANGWAY_INLINE placement_handle placement_client::create(const placement_request& request) {
  return detail::private_access::make<placement_handle>(ask({request}, request.name), request.detached);
}

GANGWAY_INLINE placement_handle placement_client::create_slices(const slice_request& request) {
  return detail::private_access::make<placement_handle>(ask({request}, request.name), request.detached);
}

GANGWAY_INLINE placement_client::session::session(const std::string& address, const secret& key, duration patience)
    : link{context, address, key, detail::control::client_hello{}, patience, [this] { changed.notify_all(); }},
      thread{detail::background_thread([this] {
        link.flush();
        context.run();
      })} {}

GANGWAY_INLINE placement_client::session::~session() {
  tell([](placement_client_machine& self) { self.disconnected({errc::revoked, "its client is gone"}); });
  thread.join();
}

GANGWAY_INLINE placement_group placement_client::ask(detail::control::create_group_request order,
                                                     const std::string& name) const {
  std::future<placement_client_machine::news> answer;
  session_->tell([&](placement_client_machine& self) { answer = self.ask(std::move(order), name); });
  return detail::private_access::make<placement_group>(answer.get());
}

}  // namespace gangway
