// Searches a type, to any depth, for a part of some kind, and has the compiler name the member that it finds.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include <gangway/core/detail/reflect/aggregate_elements.hpp>
#include <gangway/core/detail/reflect/aggregate_members.hpp>
#include <gangway/core/detail/reflect/standard_types.hpp>

namespace gangway::detail {

template <class... Types>
struct type_list {};

template <template <class...> class Template, class... Arguments>
type_list<Arguments...> arguments_of(const Template<Arguments...>&);

/// The types of the values that a standard type or a range holds.
template <class T>
constexpr auto contents_of() {
  if constexpr (std::is_array_v<T>) {
    return type_list<std::remove_extent_t<T>>{};
  } else if constexpr (optional_value<T> || standard_array<T> || container_adaptor<T>) {
    return type_list<typename T::value_type>{};
  } else if constexpr (variant_value<T> || pair_or_tuple<T>) {
    return decltype(detail::arguments_of(std::declval<T>())){};
  } else if constexpr (std::ranges::range<T> && !aggregate_class<T>) {
    return type_list<std::ranges::range_value_t<T>>{};
  } else {
    return type_list<>{};
  }
}

template <class T>
concept has_contents = !std::same_as<decltype(contents_of<T>()), type_list<>>;

template <class T>
concept has_reachable_parts = has_contents<T> || has_members<T>;

/// What a `Search` says of one type, through its `static constexpr finding in<T>()`.
enum class finding : std::uint8_t { no, yes, look_inside };

template <class Search, class T, class... Outer>
constexpr bool holds_part();

template <class Search, class... Outer>
struct part_test {
  template <class U>
  static constexpr bool holds() {
    return holds_part<Search, std::remove_cv_t<U>, Outer...>();
  }

  template <class... Parts>
  static constexpr bool any(type_list<Parts...> /*all*/) {
    return (holds<Parts>() || ...);
  }
};

/// Whether T is or holds what `Search` looks for. A reference member always counts. `Outer` ends the search of a type
/// that holds itself, such as a tree.
template <class Search, class T, class... Outer>
constexpr bool holds_part() {
  if constexpr (!(std::is_same_v<T, Outer> || ...)) {
    if constexpr (Search::template in<T>() != finding::look_inside) {
      return Search::template in<T>() == finding::yes;
    } else if constexpr (has_contents<T>) {
      return part_test<Search, T, Outer...>::any(contents_of<T>());
    } else if constexpr (aggregate_class<T>) {
      return any_element_of<T, part_test<Search, T, Outer...>>();
    }
  }
  return false;
}

/// An object that is never used. The compiler prints the address of one of its members with the member's name.
template <class T>
union example {
  example() {}   // NOLINT(modernize-use-equals-default): a defaulted one would be deleted.
  ~example() {}  // NOLINT(modernize-use-equals-default)
  T value;
};
template <class T>
inline example<T> an_example;

/// Clang prints such an address only from inside a class.
template <class T>
struct at_member {
  T* address;
};

template <class T, std::size_t Index>
constexpr auto member_address() {
  return apply_to_members(an_example<T>.value, []<class... Members>(const Members&... members) {
    return std::get<Index>(std::tuple{at_member<const Members>{&members}...});
  });
}

/// Stands for a member whose name is out of reach, in a struct that has a bit-field or a reference.
template <class Struct, std::size_t NumberFromOne>
struct member_number {};

/// Stands for a type that is no member of a struct.
struct whole_value {};

/// Follows `holds_part` to the part that it found. There it calls `Search::refuse<Part, Member>()`, which must not
/// compile. The diagnostic then shows both.
template <class Search, class... Outer>
struct refusal {
  template <class Part, auto Member = whole_value{}>
  static void of() {
    using T = std::remove_cv_t<Part>;
    using inner = refusal<Search, T, Outer...>;
    if constexpr (!holds_part<Search, T, Outer...>()) {
      return;
    } else if constexpr (Search::template in<T>() == finding::yes || !has_reachable_parts<T>) {
      Search::template refuse<T, Member>();
    } else if constexpr (has_contents<T>) {
      inner::template of_contents<Member>(contents_of<T>());
    } else {
      inner::template of_members<T>(members_of<T>{}, std::make_index_sequence<member_count<T>()>{});
    }
  }

  template <auto Member, class... Parts>
  static void of_contents(type_list<Parts...> /*all*/) {
    (of<Parts, Member>(), ...);
  }

  template <class T, bool Referable, class... Members, std::size_t... Index>
  static void of_members(member_list<Referable, Members...> /*types*/, std::index_sequence<Index...> /*all*/) {
    if constexpr (!part_test<Search, Outer...>::any(type_list<Members...>{})) {
      Search::template refuse<T, whole_value{}>();
    } else if constexpr (Referable && !(std::is_reference_v<Members> || ...)) {
      (of<Members, member_address<T, Index>()>(), ...);
    } else {
      (of<Members, member_number<T, Index + 1>{}>(), ...);
    }
  }
};

/// For a `static_assert` whose diagnostic must show these arguments.
template <class Type, auto Member>
inline constexpr bool is_allowed = false;

}  // namespace gangway::detail
