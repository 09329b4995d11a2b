// Recognizes the standard library's types, mostly by their members, so that their headers need not be included.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <ranges>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

namespace gangway::detail {

template <class T, template <class...> class Template>
inline constexpr bool is_instance_of = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_instance_of<Template<Arguments...>, Template> = true;

template <class T>
concept optional_value = is_instance_of<T, std::optional>;

template <class T>
concept variant_value = requires { std::variant_size<T>::value; };

template <class T>
concept pair_or_tuple = is_instance_of<T, std::pair> || is_instance_of<T, std::tuple>;

template <class T>
concept standard_array = std::same_as<T, std::array<typename T::value_type, std::tuple_size<T>::value>>;

template <class T>
concept container_value = std::ranges::sized_range<T> && requires(T& value) { value.clear(); };

template <class T>
concept map_container = requires { typename T::mapped_type; };

template <class T>
concept unordered_container = requires(T& value) { value.rehash(1); };

/// A stack, queue or priority queue.
template <class T>
concept container_adaptor = !std::is_final_v<T> && !std::ranges::range<T> && requires(T& value) {
  typename T::container_type;
  value.pop();
};

/// The classes that wrap an address: a `reference_wrapper`, `initializer_list`, `error_code`, `type_index`,
/// `source_location` or `coroutine_handle`.
template <class T>
concept address_wrapper = is_instance_of<T, std::reference_wrapper> || is_instance_of<T, std::initializer_list> ||
                          requires(const T& value) { value.category().equivalent(0, value); } ||
                          requires(const T& value) { value.category().equivalent(value, 0); } ||
                          requires(const T& value) { value.hash_code(), value.name(); } ||
                          requires { T::current().function_name(); } || requires { T::from_address(nullptr); };

/// A type whose value is a place in one process's memory.
template <class T>
concept address_value = std::is_pointer_v<T> || std::is_reference_v<T> || std::is_member_function_pointer_v<T> ||
                        (std::is_class_v<T> && !optional_value<T> && !is_instance_of<T, std::ranges::iota_view> &&
                         (std::ranges::view<T> || std::input_iterator<T> || address_wrapper<T>));

}  // namespace gangway::detail
