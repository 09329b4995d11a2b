#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include <gangway/group/detail/api/transport_interface.hpp>

namespace gangway::detail {

/// The base of the built-in transports' public classes, which forwards to an implementation that is compiled once.
/// It serves code that wraps or derives from one of them. A group calls the implementation directly, through the
/// specializations of `make_transport`.
class transport_handle {
 public:
  std::string address() const { return inner_->address(); }
  void connect(int peer, const std::string& address) { inner_->connect(peer, address); }
  void disconnect(int peer) { inner_->disconnect(peer); }
  std::size_t send(int peer, std::span<const std::byte> head, std::span<const std::byte> body) {
    return inner_->send(peer, head, body);
  }
  bool progress(inbox& sink) { return inner_->progress(sink); }
  bool arm() { return inner_->arm(); }
  int descriptor() const { return inner_->descriptor(); }

 protected:
  explicit transport_handle(std::unique_ptr<transport_interface> inner) : inner_{std::move(inner)} {}

  // A transport that can fetch makes these public.
  bool can_fetch(int peer) const { return inner_->can_fetch(peer); }
  bool fetch(int peer, std::uint64_t address, std::span<std::byte> into) { return inner_->fetch(peer, address, into); }
  void withdraw() { inner_->withdraw(); }
  void resume_fetching(std::uint64_t generation) { inner_->resume_fetching(generation); }

  const transport_interface& inner() const { return *inner_; }

 private:
  std::unique_ptr<transport_interface> inner_;
};

}  // namespace gangway::detail
