// Describes a type by its structure, as in `{i64,[f32]}`. Names are left out, because compilers spell them differently.
// Checkpoints store the text, so the description of a type must never change.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <string>
#include <type_traits>

#include <gangway/core/detail/hash.hpp>
#include <gangway/core/detail/reflect/type_search.hpp>
#include <gangway/elastic/detail/state/value_layout.hpp>

namespace gangway::detail {

template <class T>
std::string scalar_signature() {
  if constexpr (std::is_enum_v<T>) {
    return scalar_signature<std::underlying_type_t<T>>();
  } else if constexpr (std::same_as<T, bool>) {
    return "bool";
  } else if constexpr (std::same_as<T, char> || std::same_as<T, wchar_t>) {
    return "char" + std::to_string(8 * sizeof(T));  // Their sign depends on the processor.
  } else {
    const std::string kind = std::is_floating_point_v<T> ? "f" : (std::is_signed_v<T> ? "i" : "u");
    return kind + std::to_string(extended_float<T> ? 80 : 8 * sizeof(T));
  }
}

template <class T>
std::string class_signature() {
  if constexpr (std::same_as<T, work_items>) {
    return "work_items";
  } else if constexpr (std::same_as<T, sampler>) {
    return "sampler";
  } else if constexpr (time_value<T>) {
    return scalar_signature<typename T::rep>() + '*' + std::to_string(T::period::num) + '/' +
           std::to_string(T::period::den) + 's';
  } else if constexpr (complex_value<T>) {
    return "complex_" + scalar_signature<typename T::value_type>();
  } else {
    return "bytes" + std::to_string(sizeof(T));
  }
}

/// `Outer` are the structs around the type, from the innermost. One that holds itself refers back with `^depth`.
template <class... Outer>
struct type_signature {
  template <class Qualified>
  static std::string of() {
    using T = std::remove_cv_t<Qualified>;
    constexpr value_layout layout = layout_of<T>();
    if constexpr ((std::is_same_v<T, Outer> || ...)) {
      constexpr std::array same{std::is_same_v<T, Outer>...};
      return '^' + std::to_string(std::ranges::find(same, true) - same.begin());
    } else if constexpr (layout == value_layout::hooks) {
      return "hooks";
    } else if constexpr (layout == value_layout::empty) {
      return "{}";
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      return scalar_signature<T>();
    } else if constexpr (std::is_array_v<T>) {
      return of<std::remove_extent_t<T>>() + '[' + std::to_string(std::extent_v<T>) + ']';
    } else if constexpr (standard_array<T>) {
      return of<typename T::value_type>() + '[' + std::to_string(std::tuple_size_v<T>) + ']';
    } else if constexpr (layout == value_layout::optional) {
      return of<typename T::value_type>() + '?';
    } else if constexpr (layout == value_layout::variant) {
      return '<' + of_each(contents_of<T>()) + '>';
    } else if constexpr (layout == value_layout::tuple) {
      return '{' + of_each(contents_of<T>()) + '}';
    } else if constexpr (layout == value_layout::container || layout == value_layout::adaptor) {
      const std::string start = requires { typename T::key_type; } ? "keyed[" : "[";
      return start + type_signature<T, Outer...>::template of<typename T::value_type>() + ']';
    } else if constexpr (layout != value_layout::opaque && !dense_class<T> && has_members<T>) {
      return '{' + type_signature<T, Outer...>::of_members(members_of<T>{}) + '}';
    } else {
      return class_signature<T>();
    }
  }

  template <class... Types>
  static std::string of_each(type_list<Types...> /*all*/) {
    std::string list;
    ((list += of<Types>(), list += ','), ...);
    if (!list.empty()) list.pop_back();
    return list;
  }

  template <bool Referable, class... Members>
  static std::string of_members(member_list<Referable, Members...> /*all*/) {
    return of_each(type_list<Members...>{});
  }
};

template <class T>
std::string signature_of() {
  return type_signature<>::of<T>();
}

/// A hash of a sequence of types. What hooks save shows only as they run, so the writer and the reader each keep one.
class type_trace {
 public:
  template <class T>
  void add() {
    static const std::uint64_t id = id_of(signature_of<T>());
    hash_ = hash_ * 0x9e3779b97f4a7c15 + id;
  }

  std::uint64_t hash() const { return hash_; }

 private:
  static std::uint64_t id_of(const std::string& signature) { return hash_bytes(std::as_bytes(std::span{signature})); }

  std::uint64_t hash_ = 0;
};

}  // namespace gangway::detail
