// Learns about an aggregate's elements (its bases, then its members) from the initializers that it accepts. Unlike a
// structured binding, such a test is never a compile error, whatever the type.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <gangway/core/detail/reflect/repeat.hpp>

namespace gangway::detail {

inline constexpr std::size_t most_members = 64;
inline constexpr std::size_t unknown_count = ~std::size_t{0};

/// A union is an aggregate too, but nothing tells which of its members is alive.
template <class T>
concept aggregate_class = std::is_class_v<T> && std::is_aggregate_v<T>;

/// Initializes any element. Never called.
struct any_element {
  template <class U>
  operator U() const&& {
    __builtin_trap();
  }
  template <class U>
  operator U&() const& {
    __builtin_trap();
  }
};

template <class U, class Test>
concept passes = requires { sizeof(U); } && Test::template holds<U>();

/// Initializes an element that is no reference and passes `Test`. The other conversions are private. If they were
/// absent, or to clang deleted, the compiler would go on to try the element's own first member.
template <class Test>
struct element_if {
  template <class U>
    requires passes<U, Test>
  operator U() const&& {
    __builtin_trap();
  }

 private:
  template <class U>
    requires(!passes<U, Test>)
  operator U() const&&;
  template <class U>
  operator U&() const&;
};

template <class Test>
struct not_passing {
  template <class U>
  static constexpr bool holds() {
    return !Test::template holds<U>();
  }
};

/// Only a class that can be made from anything, such as `std::any`, accepts this.
class no_element {
  template <class U>
  operator U() const&&;
};

/// `then<T, Next...>` is whether T accepts `Count` empty braces and then `Next`. A pair of braces takes a whole C
/// array.
template <std::size_t Count>
struct empty_braces {
  template <class T, class... Next>
  static constexpr bool then = false;
};

#define GANGWAY_BRACES(name) {},
#define GANGWAY_EMPTY_BRACES(eights, units)                                                                \
  template <>                                                                                              \
  struct empty_braces<8 * (eights) + (units)> {                                                            \
    template <class T, class... Next>                                                                      \
    static constexpr bool then = requires { T{GANGWAY_REPEAT(GANGWAY_BRACES, eights, units) Next{}...}; }; \
  };
GANGWAY_BELOW_64(GANGWAY_EMPTY_BRACES)
GANGWAY_EMPTY_BRACES(8, 0)
#undef GANGWAY_EMPTY_BRACES
#undef GANGWAY_BRACES

/// The number of elements. It is unknown if there are too many, or if one has no default constructor.
template <class T, std::size_t Count = 0>
constexpr std::size_t braced_count() {
  if constexpr (empty_braces<Count + 1>::template then<T>) {
    return braced_count<T, Count + 1>();
  } else {
    using all = empty_braces<Count>;
    return all::template then<T> && !all::template then<T, any_element> ? Count : unknown_count;
  }
}

template <std::size_t Index, class T>
using one_for = T;

template <class T, class Element, std::size_t... Index>
constexpr bool accepts_repeated(std::index_sequence<Index...> /*all*/) {
  return requires { T{one_for<Index, Element>{}...}; };
}

template <class T, class Element, std::size_t Count>
concept accepts_times = accepts_repeated<T, Element>(std::make_index_sequence<Count>{});

/// The number of initializers without braces that T accepts, in which each item of a C array counts. It stops at 1,024.
template <class T, std::size_t Least = 0, std::size_t Most = 1024>
constexpr std::size_t flat_count() {
  constexpr std::size_t middle = Most == 1024 && Least < 512 ? 2 * Least + 1 : (Least + Most + 1) / 2;
  if constexpr (!accepts_times<T, any_element, Least>) {
    if constexpr (Least < most_members) return flat_count<T, Least + 1, Most>();
    return unknown_count;
  } else if constexpr (Least == Most) {
    return Least;
  } else if constexpr (accepts_times<T, any_element, middle>) {
    return flat_count<T, middle, Most>();
  } else {
    return flat_count<T, Least, middle - 1>();
  }
}

/// Tests one position among the initializers that `flat_count` counts.
template <class T, class Before, class After>
struct flat_position;

template <class T, std::size_t... Before, std::size_t... After>
struct flat_position<T, std::index_sequence<Before...>, std::index_sequence<After...>> {
  template <class Element>
  static constexpr bool accepts =
      requires { T{one_for<Before, any_element>{}..., Element{}, one_for<After, any_element>{}...}; };

  /// Whether the U here is a whole element. At the start of a C array, the braces would leave too many initializers.
  template <class U>
  static constexpr bool holds() {
    return requires { T{one_for<Before, any_element>{}..., {std::declval<U>()}, one_for<After, any_element>{}...}; };
  }
};

template <class T, std::size_t Index>
using flat_position_at =
    flat_position<T, std::make_index_sequence<Index>, std::make_index_sequence<flat_count<T>() - Index - 1>>;

/// Whether an `Element` can initialize the element at `Index`, which is below `element_count<T>()`.
template <class T, std::size_t Index, class Element>
constexpr bool element_accepts() {
  if constexpr (braced_count<T>() != unknown_count) {
    return empty_braces<Index>::template then<T, Element>;
  } else {
    return flat_position_at<T, Index>::template accepts<Element>;
  }
}

struct any_type {
  template <class U>
  static constexpr bool holds() {
    return true;
  }
};

/// Whether each position is a whole element or a reference.
template <class T, std::size_t... Index>
constexpr bool lacks_c_arrays(std::index_sequence<Index...> /*all*/) {
  return ((element_accepts<T, Index, element_if<flat_position_at<T, Index>>>() ||
           !element_accepts<T, Index, element_if<any_type>>()) &&
          ...);
}

template <aggregate_class T>
constexpr std::size_t element_count() {
  if constexpr (braced_count<T>() != unknown_count) {
    return braced_count<T>();
  } else if constexpr (flat_count<T>() <= most_members) {
    return lacks_c_arrays<T>(std::make_index_sequence<flat_count<T>()>{}) ? flat_count<T>() : unknown_count;
  } else {
    return unknown_count;
  }
}

template <class T, std::size_t Index, class Test>
constexpr bool element_passes() {
  return element_accepts<T, Index, element_if<Test>>() && !element_accepts<T, Index, no_element>();
}

/// Whether the element passes `Test` or is a reference. A class whose constructor takes anything by value does neither.
template <class T, std::size_t Index, class Test>
concept passes_or_refers =
    !element_accepts<T, Index, element_if<not_passing<Test>>>() && element_accepts<T, Index, any_element>();

/// The first test finds an alternative of a variant, which accepts any that it can.
template <class T, class Test, std::size_t... Index>
constexpr bool any_position(std::index_sequence<Index...> /*all*/) {
  return ((element_passes<T, Index, Test>() || passes_or_refers<T, Index, Test>) || ...);
}

/// Whether an element of T, or an item of a C array in it, passes `Test` or is a reference.
template <aggregate_class T, class Test>
constexpr bool any_element_of() {
  if constexpr (element_count<T>() != unknown_count) {
    return any_position<T, Test>(std::make_index_sequence<element_count<T>()>{});
  } else if constexpr (flat_count<T>() != unknown_count) {
    return !accepts_times<T, element_if<not_passing<Test>>, flat_count<T>()>;
  } else {
    return false;
  }
}

}  // namespace gangway::detail
