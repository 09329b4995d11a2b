// Changes the members of an aggregate that has bit-fields. Only an assignment that names a bit-field can change it.
#pragma once

#include <cstddef>
#include <type_traits>

#include <gangway/core/detail/reflect/aggregate_members.hpp>
#include <gangway/core/detail/reflect/repeat.hpp>

namespace gangway::detail {

inline constexpr std::size_t most_members_with_bit_fields = 32;

template <class T>
concept maybe_bit_field = !std::is_const_v<T> && (std::is_integral_v<T> || std::is_enum_v<T>);

template <std::size_t Count>
struct assignment_of;

// NOLINTBEGIN(bugprone-macro-parentheses): in parentheses, an enum bit-field loses its type to g++ 12.
#define GANGWAY_ASSIGN(name)                       \
  if constexpr (maybe_bit_field<decltype(name)>) { \
    name = source.next_like(name);                 \
  } else {                                         \
    source.fill(name);                             \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define GANGWAY_ASSIGNMENT(eights, units)                                 \
  template <>                                                             \
  struct assignment_of<8 * (eights) + (units) + 1> {                      \
    static void apply(auto& value, const auto& source) {                  \
      auto& [GANGWAY_NAMES(eights, units)] = value;                       \
      GANGWAY_ASSIGN(first) GANGWAY_REPEAT(GANGWAY_ASSIGN, eights, units) \
    }                                                                     \
  };
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"  // Each value came from a bit-field of the same width.
GANGWAY_BELOW_32(GANGWAY_ASSIGNMENT)
#pragma GCC diagnostic pop
#undef GANGWAY_ASSIGNMENT
#undef GANGWAY_ASSIGN

/// Goes through the members in order. Assigns `source.next_like(member)` to integers and enums, and calls
/// `source.fill(member)` for the others.
template <has_members T, class Source>
void assign_members(T& value, const Source& source) {
  assignment_of<member_count<T>()>::apply(value, source);
}

}  // namespace gangway::detail
