#pragma once

#include <type_traits>
#include <utility>

#include <gangway/discovery/policy.hpp>

namespace gangway::discovery {

/// The hosts that a function returns. A function that may block should take the `deadline`, and return by it.
template <class Function>
  requires std::is_invocable_r_v<host_list, Function&> || std::is_invocable_r_v<host_list, Function&, deadline>
class callable {
 public:
  explicit callable(Function function) : function_{std::move(function)} {}

  host_list discover([[maybe_unused]] deadline until) {
    if constexpr (std::is_invocable_v<Function&, deadline>) {
      return function_(until);
    } else {
      return function_();
    }
  }

 private:
  Function function_;
};

}  // namespace gangway::discovery
