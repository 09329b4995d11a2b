#pragma once

#include <type_traits>

#include <gangway/core/detail/reflect/standard_types.hpp>
#include <gangway/core/detail/reflect/type_search.hpp>

namespace gangway::detail {

struct address_search {
  template <class T>
  static constexpr finding in() {
    return address_value<T> ? finding::yes : finding::look_inside;
  }

  template <class Type, auto Member>
  static void refuse() {
    static_assert(is_allowed<Type, Member>,
                  "this member is or holds an address, which means nothing to another process: send the data itself, "
                  "or an index");
  }
};

/// Does not compile if an element of type T holds an address.
template <class T>
void refuse_addresses() {
  if constexpr (!std::is_arithmetic_v<T>) {
    if constexpr (holds_part<address_search, T>()) refusal<address_search>::of<T>();
  }
}

}  // namespace gangway::detail
