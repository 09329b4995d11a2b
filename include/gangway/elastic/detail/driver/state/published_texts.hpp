#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// What the members of one generation have published. Equal pieces are stored once, so a text that all members publish
/// takes the memory of one.
class published_texts {
 public:
  void add(int rank, const published_result& piece);

  /// Appends the sections in order, and the members' texts within each by rank.
  void append_to(std::string& output) const;

 private:
  using text = std::vector<std::size_t>;  ///< The numbers of its pieces.

  std::map<std::string, std::size_t> piece_numbers_;
  std::map<std::uint32_t, std::map<int, text>> sections_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/state/published_texts.ipp>
#endif
