#pragma once

#include <algorithm>
#include <array>

#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/formats/column_names.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::string plain_name(std::string_view name) {
  std::string plain = lower_case(name);
  std::erase_if(plain, [](char each) {
    return static_cast<unsigned char>(each) < 128 && (each < '0' || each > '9') && (each < 'a' || each > 'z');
  });
  return plain;
}

inline bool is_among(std::string_view word, std::string_view list) {
  const auto words = words_of(list);
  return std::ranges::find(words, word) != words.end();
}

GANGWAY_INLINE bool names_a_node_id(std::string_view name) {
  return is_among(plain_name(name), "id ids nid nids node nodes nodeid nodeids vertex vertexid");
}

GANGWAY_INLINE bool names_node_type(std::string_view name, std::string_view type) {
  const std::string plain = plain_name(name);
  return !plain.empty() && (plain == plain_name(type) || plain == plain_name(type) + "id");
}

GANGWAY_INLINE std::optional<std::size_t> edge_end_named(std::string_view name) {
  // Not `head` and `tail`: graph theory and knowledge graphs disagree about which is the source.
  static constexpr std::array<std::string_view, 2> whole{"u id1 node1 nodeid1 vertex1 startid startnode",
                                                         "v id2 node2 nodeid2 vertex2 endid endnode"};
  static constexpr std::array<std::string_view, 2> stems{"src source from", "dst dest destination target tgt to"};
  const std::string plain = plain_name(name);
  for (std::size_t end = 0; end < 2; ++end) {
    if (is_among(plain, whole[end])) return end;
    for (const std::string_view stem : words_of(stems[end])) {
      if (plain == stem || (plain.starts_with(stem) && names_a_node_id(plain.substr(stem.size())))) return end;
    }
  }
  return std::nullopt;
}

}  // namespace gangway::detail
