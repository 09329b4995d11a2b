#pragma once

#include <utility>

namespace gangway::detail {

/// Lets the library use private members of public classes, so that no public signature names a `detail` type.
struct private_access {
  template <class Class, class... Arguments>
  static Class make(Arguments&&... arguments) {
    return Class{std::forward<Arguments>(arguments)...};
  }

  /// Calls the private `inner()` of a class, which returns its implementation.
  template <class Class>
  static decltype(auto) inner(Class& object) {
    return object.inner();
  }

  template <class State, class Group, class Options>
  static void sync(State& state, Group& group, Options options) {
    state.sync(group, std::move(options));
  }
};

}  // namespace gangway::detail
