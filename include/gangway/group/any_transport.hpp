#pragma once

#include <memory>

#include <gangway/group/detail/carrier.hpp>
#include <gangway/group/transport.hpp>

namespace gangway {

/// A choice of transport made at run time: `any_transport::of<transport::tcp>()`.
class any_transport {
 public:
  template <transport_policy Transport>
  static any_transport of() {
    return any_transport{[](const membership& self) -> std::unique_ptr<detail::carrier> {
      return std::make_unique<detail::carrier_of<Transport>>(self);
    }};
  }

  friend std::unique_ptr<detail::carrier> open_carrier(any_transport chosen, const membership& self) {
    return chosen.open_(self);
  }

 private:
  using opener = std::unique_ptr<detail::carrier> (*)(const membership&);

  explicit any_transport(opener open) : open_{open} {}

  opener open_;
};

}  // namespace gangway
