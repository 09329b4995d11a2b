#pragma once

namespace gangway::detail {

/// Several callables as one, for `std::visit`.
template <class... Cases>
struct overloaded : Cases... {
  using Cases::operator()...;
};

template <class... Cases>
overloaded(Cases...) -> overloaded<Cases...>;

}  // namespace gangway::detail
