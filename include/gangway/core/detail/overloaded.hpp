#pragma once

namespace gangway::detail {

/// An overload set of several callables, for `std::visit`.
template <class... Cases>
struct overloaded : Cases... {
  using Cases::operator()...;
};

template <class... Cases>
overloaded(Cases...) -> overloaded<Cases...>;

}  // namespace gangway::detail
