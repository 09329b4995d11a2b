#pragma once

#include <set>

#include <gangway/elastic/detail/driver/state/published_texts.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE void published_texts::add(int rank, const published_result& piece) {
  const std::size_t number = piece_numbers_.try_emplace(piece.text, piece_numbers_.size()).first->second;
  sections_[piece.section][rank].push_back(number);
}

GANGWAY_INLINE void published_texts::append_to(std::string& output) const {
  std::vector<const std::string*> pieces(piece_numbers_.size());
  for (const auto& [piece, number] : piece_numbers_) pieces[number] = &piece;
  text whole;
  for (const auto& [section, by_rank] : sections_) {
    const bool has_parts = section % 2 == 1;
    std::set<text> seen;
    for (const auto& [rank, each] : by_rank) {
      if (has_parts || seen.insert(each).second) whole.insert(whole.end(), each.begin(), each.end());
    }
  }
  std::size_t bytes = output.size();
  for (const std::size_t number : whole) bytes += pieces[number]->size();
  output.reserve(bytes);
  for (const std::size_t number : whole) output += *pieces[number];
}

}  // namespace gangway::detail::control
