// Decides, from its type, how a value in a state is saved, or that it cannot be.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <ranges>
#include <type_traits>

#include <gangway/core/detail/reflect/aggregate_members.hpp>
#include <gangway/core/detail/reflect/assign_members.hpp>
#include <gangway/core/detail/reflect/standard_types.hpp>
#include <gangway/core/detail/reflect/type_search.hpp>

namespace gangway {

class sampler;
class state_reader;
class state_writer;
class work_items;

namespace detail {

template <class T>
concept has_member_hooks = requires(const T& value, state_writer& out) { value.save(out); } ||
                           requires(T& value, state_reader& in) { value.load(in); };

/// Hooks for types that the user cannot change, found by argument-dependent lookup.
template <class T>
concept has_free_hooks = requires(const T& value, state_writer& out) { save_state(out, value); } ||
                         requires(T& value, state_reader& in) { load_state(in, value); };

template <class T>
concept has_hooks = !std::is_reference_v<T> && (has_member_hooks<T> || has_free_hooks<T>);

/// Whether checkpoint format 1 stored a T as its bytes, padding included. It did not look into a class.
template <class T>
constexpr bool is_raw_in_format_1() {
  if constexpr (!std::is_trivially_copyable_v<T> || has_hooks<T>) {
    return false;
  } else if constexpr (std::ranges::range<T>) {
    return !optional_value<T> && is_raw_in_format_1<std::ranges::range_value_t<T>>();
  } else {
    return !optional_value<T>;
  }
}

/// The x87's `long double`, whose value fills 10 of its bytes.
template <class T>
concept extended_float = std::same_as<T, long double> && std::numeric_limits<long double>::digits == 64;

template <class T>
concept dense_scalar = (std::is_arithmetic_v<T> && !extended_float<T>) || std::is_enum_v<T>;

/// A duration or a time point.
template <class T>
concept time_value =
    dense_scalar<typename T::rep> && sizeof(T) == sizeof(typename T::rep) && requires { T::period::den; };

template <class T>
concept complex_value = dense_scalar<typename T::value_type> && sizeof(T) == 2 * sizeof(typename T::value_type) &&
                        requires(const T& value) { value.real(), value.imag(); };

/// A bitset or a random number engine.
template <class T>
concept bits_value =
    std::has_unique_object_representations_v<T> &&
    (requires(T& value) { value.flip().to_ullong(); } || requires(T& value) { value.discard(1), value.seed(), T::max(); });

/// A class that cannot be looked into, but whose every byte is known to be part of its value.
template <class T>
concept dense_class =
    std::same_as<T, work_items> || std::same_as<T, sampler> || time_value<T> || complex_value<T> || bits_value<T>;

template <class T, bool Referable, class... Members>
constexpr bool is_packed(member_list<Referable, Members...> /*all*/) {
  return ((alignof(T) < alignof(Members)) || ...);
}

inline constexpr std::size_t largest_probed_bytes = 4096;

/// For an aggregate whose members are out of reach. A constant expression cannot read padding.
template <class T>
concept lacks_padding = std::has_unique_object_representations_v<T> || (sizeof(T) <= largest_probed_bytes && requires {
                          typename std::bool_constant<std::bit_cast<std::array<signed char, sizeof(T)>>(T{})[0] != 1>;
                        });

template <class T>
constexpr bool is_dense();

template <class T, bool Referable, class... Members>
constexpr bool fills_densely(member_list<Referable, Members...> all) {
  constexpr bool fills = (sizeof(Members) + ...) == sizeof(T) && (is_dense<std::remove_cv_t<Members>>() && ...);
  if constexpr (fills && !Referable) {
    // To g++, the members of a packed struct look like bit-fields. Real ones leave bits unused.
    return is_packed<T>(all) && (sizeof(T) > largest_probed_bytes || lacks_padding<T>);
  } else {
    return fills;
  }
}

struct not_dense {
  template <class U>
  static constexpr bool holds() {
    return !is_dense<U>();
  }
};

/// Whether T's bytes are all of its value, and nothing else: it has no padding, hooks or addresses at any depth.
template <class T>
constexpr bool is_dense() {
  if constexpr (!std::is_trivially_copyable_v<T> || std::is_empty_v<T> || has_hooks<T>) {
    return false;
  } else if constexpr (std::is_array_v<T> || standard_array<T>) {
    using item = std::ranges::range_value_t<T>;
    return !std::is_same_v<T, std::array<item, 0>> && is_dense<item>();
  } else if constexpr (has_members<T>) {
    return fills_densely<T>(members_of<T>{});
  } else if constexpr (aggregate_class<T>) {
    return lacks_padding<T> && !any_element_of<T, not_dense>();
  } else {
    return dense_scalar<T> || dense_class<T>;
  }
}

/// Whether each member can be saved and loaded by itself. One of a packed struct may be misaligned.
template <class T>
constexpr bool has_separable_members() {
  if constexpr (has_members<T>) {
    return !is_packed<T>(members_of<T>{}) &&
           (members_of<T>::referable || member_count<T>() <= most_members_with_bit_fields);
  } else {
    return false;
  }
}

template <class T>
concept has_several_elements = countable_aggregate<T> && (element_count<T>() > 1);

/// A container, but not an aggregate that has members beside its items.
template <class T>
concept only_items = container_value<T> && !has_several_elements<T>;

/// docs/saving-values.md gives the bytes of each.
enum class value_layout : std::uint8_t {
  unsupported,
  hooks,
  dense,
  opaque,  ///< Trivially copyable, but cannot be looked into.
  empty,
  extended,
  array,
  optional,
  variant,
  tuple,
  container,
  adaptor,
  members,
};

template <class T>
constexpr value_layout layout_of() {
  if constexpr (has_hooks<T>) {
    return value_layout::hooks;
  } else if constexpr (address_value<T>) {
    return value_layout::unsupported;
  } else if constexpr (is_dense<T>()) {
    return value_layout::dense;
  } else if constexpr (extended_float<T>) {
    return value_layout::extended;
  } else if constexpr (std::is_empty_v<T> && is_raw_in_format_1<T>()) {
    return value_layout::empty;
  } else if constexpr (std::is_array_v<T> || standard_array<T>) {
    return value_layout::array;
  } else if constexpr (optional_value<T>) {
    return value_layout::optional;
  } else if constexpr (variant_value<T>) {
    return value_layout::variant;
  } else if constexpr (pair_or_tuple<T>) {
    return value_layout::tuple;
  } else if constexpr (only_items<T> && !is_raw_in_format_1<T>()) {
    return value_layout::container;
  } else if constexpr (container_adaptor<T> && !is_raw_in_format_1<T>()) {
    return value_layout::adaptor;
  } else if constexpr (has_separable_members<T>()) {
    return value_layout::members;
  } else {
    return is_raw_in_format_1<T>() ? value_layout::opaque : value_layout::unsupported;
  }
}

/// Finds what a copy of the bytes would save wrongly.
struct hook_or_address_search {
  template <class T>
  static constexpr finding in() {
    return has_hooks<T> || address_value<T> ? finding::yes : finding::look_inside;
  }
};

/// Finds what cannot be saved. It stops at hooks, which choose what to save.
struct unsaveable_search {
  template <class T>
  static constexpr finding in() {
    constexpr value_layout layout = layout_of<T>();
    if constexpr (layout == value_layout::opaque) {
      return holds_part<hook_or_address_search, T>() ? finding::yes : finding::no;
    } else if constexpr (layout == value_layout::hooks || layout == value_layout::dense) {
      return finding::no;
    } else {
      return layout == value_layout::unsupported ? finding::yes : finding::look_inside;
    }
  }

  template <class Type, auto Member>
  static void refuse() {
    if constexpr (address_value<Type>) {
      static_assert(is_allowed<Type, Member>,
                    "this member is an address, which means nothing to another process: keep the data itself or an "
                    "index, or give its struct `save` and `load` hooks");
    } else if constexpr (layout_of<Type>() == value_layout::opaque) {
      static_assert(is_allowed<Type, Member>,
                    "this type holds an address or a value with hooks, but its members cannot be reached one by one: "
                    "give it `save` and `load` hooks");
    } else {
      static_assert(is_allowed<Type, Member>,
                    "this type cannot be saved by its members or as its bytes: give it, or the struct that holds it, "
                    "`void save(gangway::state_writer&) const` and `void load(gangway::state_reader&)`");
    }
  }
};

/// Finds an unordered container, or anything that might hide one.
struct unordered_search {
  template <class T>
  static constexpr finding in() {
    if constexpr (unordered_container<T> || address_value<T>) {
      return finding::yes;
    } else if constexpr (aggregate_class<T> || (has_contents<T> && !has_hooks<T>)) {
      return finding::look_inside;
    } else {
      constexpr bool may_hide_pointer = has_hooks<T> && alignof(T) >= alignof(void*);
      return std::is_trivially_copyable_v<T> && !may_hide_pointer ? finding::no : finding::yes;
    }
  }
};

}  // namespace detail
}  // namespace gangway
