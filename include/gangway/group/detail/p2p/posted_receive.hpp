#pragma once

#include <algorithm>
#include <vector>

#include <gangway/group/detail/progress/operation.hpp>

namespace gangway::detail {

/// A posted receive: its buffer, and how much of the message has arrived.
struct posted_receive {
  operation* owner = nullptr;
  bytes into;
  /// Reduce the message into the buffer, directly from the transport's memory, instead of overwriting the buffer.
  bool combining = false;
  /// A probe: it reports a message that no receive has taken, and leaves it queued.
  bool probing = false;
  /// Its position in the order of all receives. The earliest matching receive gets a message.
  std::uint64_t sequence = 0;

  /// The RTS that it has matched, if any.
  rts_body rts{};
  std::size_t filled = 0;
  /// The first bytes of an element that was split between two deliveries.
  std::vector<std::byte> split_element;

  bool full() const { return filled == into.size(); }
  bytes room() const { return into.subspan(filled); }

  void write_next(const_bytes part) {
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
    const auto partial = part.last(part.size() % element_size);
    combine_whole(part.first(part.size() - partial.size()));
    split_element.assign(partial.begin(), partial.end());
  }

  void combine_whole(const_bytes elements) {
    owner->reduction.combine(into.data() + filled, elements);
    filled += elements.size();
  }
};

}  // namespace gangway::detail
