// Reaches the members of an aggregate through a structured binding. A binding that does not fit is a compile error, so
// `member_count` first makes sure that it will.
#pragma once

#include <cstddef>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <gangway/core/detail/reflect/aggregate_elements.hpp>
#include <gangway/core/detail/reflect/repeat.hpp>

namespace gangway::detail {

template <class T>
constexpr std::size_t member_count();

template <class T, bool Empty>
struct base_of {
  template <class U>
  static constexpr bool holds() {
    return std::is_base_of_v<U, T> && std::is_empty_v<U> == Empty;
  }
};

template <std::size_t Count>
struct with_members {
  template <class U>
  static constexpr bool holds() {
    return member_count<U>() == Count;
  }
};

/// An anonymous struct or union. Clang tells by the name that it gives the type, and g++ gives it no destructor.
struct anonymous_class {
  template <class U>
  static constexpr bool holds() {
    if constexpr (std::is_class_v<U> || std::is_union_v<U>) {
      constexpr std::string_view name = __PRETTY_FUNCTION__;
      return name.find("(anonymous struct") != name.npos || name.find("(anonymous union") != name.npos ||
             name.find("(anonymous class") != name.npos || !requires(U& value) { value.~U(); };
    } else {
      return false;
    }
  }
};

template <class Base>
struct deriving_from {
  template <class U>
  static constexpr bool holds() {
    return std::is_base_of_v<Base, U>;
  }
};

/// A type that T already inherits through one of the elements `Before`. An element of that type may be a member.
template <class T, std::size_t... Before>
struct inherited_through {
  template <class U>
  static constexpr bool holds() {
    return (element_passes<T, Before, deriving_from<U>>() || ...);
  }
};

template <class T, std::size_t... Before>
constexpr bool repeats_a_base(std::index_sequence<Before...> /*all*/) {
  return element_passes<T, sizeof...(Before), inherited_through<T, Before...>>();
}

/// `member_count` of the base at `Index`.
template <class T, std::size_t Index, std::size_t Count = 1>
constexpr std::size_t inherited_count() {
  if constexpr (Count > most_members) {
    return 0;
  } else if constexpr (element_passes<T, Index, with_members<Count>>()) {
    return Count;
  } else {
    return inherited_count<T, Index, Count + 1>();
  }
}

/// Skips the bases, from `Index`. All members must be in one class: `Holder` is the base that has some, if any does.
template <class T, std::size_t Index = 0, std::size_t Holder = unknown_count>
constexpr std::size_t count_after_bases() {
  constexpr bool inherits = Holder != unknown_count;
  if constexpr (Index == element_count<T>()) {
    if constexpr (inherits) return inherited_count<T, Holder>();
    return 0;
  } else if constexpr (element_passes<T, Index, base_of<T, true>>()) {
    return repeats_a_base<T>(std::make_index_sequence<Index>{}) ? 0 : count_after_bases<T, Index + 1, Holder>();
  } else if constexpr (inherits || element_accepts<T, Index, no_element>()) {
    return 0;  // An element that can be made from anything might be a base.
  } else if constexpr (element_accepts<T, Index, element_if<base_of<T, false>>>()) {
    return count_after_bases<T, Index + 1, Index>();
  } else {
    return element_count<T>() - Index;
  }
}

template <class T, std::size_t... Index>
constexpr bool has_anonymous_class(std::index_sequence<Index...> /*all*/) {
  return (element_passes<T, Index, anonymous_class>() || ...);
}

template <class T>
concept countable_aggregate = aggregate_class<T> && element_count<T>() != unknown_count;

/// How many names a structured binding of T's members takes, or 0 if there can be none.
template <class T>
constexpr std::size_t member_count() {
  if constexpr (countable_aggregate<T> && !anonymous_class::holds<T>() && !requires { std::tuple_size<T>::value; }) {
    return has_anonymous_class<T>(std::make_index_sequence<element_count<T>()>{}) ? 0 : count_after_bases<T>();
  } else {
    return 0;
  }
}

template <class T>
concept has_members = member_count<T>() > 0;

/// `Referable` is whether a reference can bind to each member. None can to a bit-field.
template <bool Referable, class... Members>
struct member_list {
  static constexpr bool referable = Referable;
};

inline void refer_to(auto&... /*members*/) {}

template <std::size_t Count>
struct binding;

#define GANGWAY_NAME(name) , name
#define GANGWAY_TYPE(name) , decltype(name)
#define GANGWAY_NAMES(eights, units) first GANGWAY_REPEAT(GANGWAY_NAME, eights, units)
#define GANGWAY_BINDING(eights, units)                                                              \
  template <>                                                                                       \
  struct binding<8 * (eights) + (units) + 1> {                                                      \
    static auto types(auto& value) {                                                                \
      auto& [GANGWAY_NAMES(eights, units)] = value;                                                 \
      constexpr bool referable = requires { detail::refer_to(GANGWAY_NAMES(eights, units)); };      \
      return member_list<referable, decltype(first) GANGWAY_REPEAT(GANGWAY_TYPE, eights, units)>{}; \
    }                                                                                               \
    static constexpr auto apply(const auto& value, const auto& use) {                               \
      const auto& [GANGWAY_NAMES(eights, units)] = value;                                           \
      return use(GANGWAY_NAMES(eights, units));                                                     \
    }                                                                                               \
  };
GANGWAY_BELOW_64(GANGWAY_BINDING)
#undef GANGWAY_BINDING
#undef GANGWAY_TYPE

/// The `member_list` of the declared types.
template <has_members T>
using members_of = decltype(binding<member_count<T>()>::types(std::declval<T&>()));

/// Returns `use(members...)`, with each member const.
template <has_members T, class Use>
constexpr auto apply_to_members(const T& value, const Use& use) {
  return binding<member_count<T>()>::apply(value, use);
}

}  // namespace gangway::detail
