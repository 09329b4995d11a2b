#pragma once

#include <algorithm>
#include <vector>

#include <gangway/group/detail/progress/operation.hpp>

namespace gangway::detail {

/// A receive: where a message goes, and how much of it has come.
struct landing {
  operation* owner = nullptr;
  bytes into;
  /// Reduce the message into what is there, straight out of the transport's buffer, instead of overwriting it.
  bool combining = false;
  /// When it was posted, among all receives: the earliest that fits gets the message.
  std::uint64_t turn = 0;

  /// The offer that it has accepted, if any.
  offer_terms terms{};
  std::size_t filled = 0;
  /// The start of an element that the transport cut in two.
  std::vector<std::byte> split_element;

  bool full() const { return filled == into.size(); }
  bytes room() const { return into.subspan(filled); }

  void absorb(const_bytes part) {
    if (combining) {
      combine(part);
    } else {
      copy_bytes(part, into.data() + filled);
      filled += part.size();
    }
  }

 private:
  void combine(const_bytes part) {
    const std::size_t element_size = owner->reduction.element_size();
    if (!split_element.empty()) {
      const auto rest = part.first(std::min(part.size(), element_size - split_element.size()));
      split_element.insert(split_element.end(), rest.begin(), rest.end());
      if (split_element.size() < element_size) return;
      combine_whole(split_element);
      part = part.subspan(rest.size());
    }
    const auto cut = part.last(part.size() % element_size);
    combine_whole(part.first(part.size() - cut.size()));
    split_element.assign(cut.begin(), cut.end());
  }

  void combine_whole(const_bytes elements) {
    owner->reduction.combine(into.data() + filled, elements);
    filled += elements.size();
  }
};

}  // namespace gangway::detail
