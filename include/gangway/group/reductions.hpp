#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <type_traits>

#include <gangway/group/half.hpp>

namespace gangway {
namespace detail {

enum class reduction_kind : std::uint8_t { none, sum, product, min, max, bit_and, bit_or, bit_xor, custom, avg };

template <class T>
concept has_bit_operators = requires(T value) { value ^ value; };

template <reduction_kind Kind>
struct standard_reduction {
  template <class T>
    requires(Kind < reduction_kind::bit_and || has_bit_operators<T>)
  constexpr T operator()(const T& a, const T& b) const {
    using enum reduction_kind;
    if constexpr (Kind == sum) return static_cast<T>(wrapping(a) + wrapping(b));
    if constexpr (Kind == product) return static_cast<T>(wrapping(a) * wrapping(b));
    if constexpr (Kind == min) return b < a || is_nan(b) ? b : a;
    if constexpr (Kind == max) return a < b || is_nan(b) ? b : a;
    if constexpr (Kind == bit_and) return static_cast<T>(a & b);
    if constexpr (Kind == bit_or) return static_cast<T>(a | b);
    if constexpr (Kind == bit_xor) return static_cast<T>(a ^ b);
  }

 private:
  template <class T>
  static constexpr bool is_nan(const T& value) {
    if constexpr (std::equality_comparable<T>) return std::not_equal_to{}(value, value);
    return false;
  }

  /// Converts integers to unsigned: a partial result may overflow where the total does not, and signed overflow is
  /// undefined.
  template <class T>
  static constexpr auto wrapping(const T& value) {
    if constexpr (std::integral<T>) {
      return static_cast<std::make_unsigned_t<decltype(+value)>>(value);
    } else {
      return value;
    }
  }
};

/// Adds. The call divides the total afterwards.
struct average_reduction {
  template <class T>
    requires(std::floating_point<T> || std::same_as<T, half> || std::same_as<T, bfloat16>)
  constexpr T operator()(const T& a, const T& b) const {
    return static_cast<T>(a + b);
  }
};

template <class Reduction>
inline constexpr reduction_kind kind_of_reduction = reduction_kind::custom;
template <>
inline constexpr reduction_kind kind_of_reduction<average_reduction> = reduction_kind::avg;
template <reduction_kind Kind>
inline constexpr reduction_kind kind_of_reduction<standard_reduction<Kind>> = Kind;

}  // namespace detail

/// Combines two values into one. It must be associative and, except in a scan, commutative. It may run on the group's
/// progress thread, and must not call the group.
template <class Reduction, class T>
concept reduction_of = std::copy_constructible<Reduction> && std::is_invocable_r_v<T, const Reduction&, T, T>;

/// Integers wrap around. A NaN on any member gives NaN, in `min` and `max` too.
inline constexpr detail::standard_reduction<detail::reduction_kind::sum> sum;
inline constexpr detail::standard_reduction<detail::reduction_kind::product> product;
inline constexpr detail::standard_reduction<detail::reduction_kind::min> min;
inline constexpr detail::standard_reduction<detail::reduction_kind::max> max;
inline constexpr detail::standard_reduction<detail::reduction_kind::bit_and> bit_and;
inline constexpr detail::standard_reduction<detail::reduction_kind::bit_or> bit_or;
inline constexpr detail::standard_reduction<detail::reduction_kind::bit_xor> bit_xor;

/// The sum, divided by the number of members that contributed. Only for floating-point types. `half` is added in
/// `float`, because its sum would overflow long before its mean.
inline constexpr detail::average_reduction avg;

}  // namespace gangway
