#pragma once

#include <memory>

#include <gangway/core/detail/private_access.hpp>
#include <gangway/group/detail/api/transport_interface.hpp>
#include <gangway/group/transport.hpp>

namespace gangway {

/// A choice of transport made at run time: `any_transport::of<transport::tcp>()`.
class any_transport {
 public:
  template <transport_policy Transport>
  static any_transport of() {
    return any_transport{detail::make_transport<Transport>};
  }

 private:
  friend detail::private_access;

  using opener = std::unique_ptr<detail::transport_interface> (*)(const membership&);

  explicit any_transport(opener open) : open_{open} {}

  opener inner() const { return open_; }

  opener open_;
};

namespace detail {

inline std::unique_ptr<transport_interface> open_transport(any_transport chosen, const membership& self) {
  return private_access::inner(chosen)(self);
}

}  // namespace detail
}  // namespace gangway
