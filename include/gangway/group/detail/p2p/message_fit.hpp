// Checks that a message fits the receive that it has matched.
#pragma once

#include <cstddef>
#include <string>

#include <gangway/core/error.hpp>
#include <gangway/group/detail/api/call_signature.hpp>

namespace gangway::detail {

/// The sender or the receiver of a message, and the size of its buffer in bytes.
struct message_end {
  int rank;
  const call_signature& call;
  std::size_t size;
};

[[noreturn, gnu::noinline]] inline void throw_misfit(message_end ours, message_end theirs, bool types_differ) {
  const bool partial = theirs.size < ours.size && !ours.call.collective();
  const std::string why = types_differ ? "the element types differ"
                          : partial    ? fmt::format("{} bytes are not a whole number of elements", theirs.size)
                                       : fmt::format("it sent {} bytes, and the buffer has {}", theirs.size, ours.size);
  throw error{errc::mismatch,
              fmt::format("rank {}'s {} does not match rank {}'s {}: {}", theirs.rank, describe(theirs.call), ours.rank,
                          describe(ours.call), why),
              theirs.rank};
}

/// A collective's message must fill its buffer. A user's may be shorter, and either end may use `std::byte`.
inline void check_fit(message_end ours, message_end theirs) {
  if (ours.call.collective()) {
    if (theirs.size != ours.size) throw_misfit(ours, theirs, false);
    return;
  }
  const bool untyped = ours.call.element == element_kind::byte || theirs.call.element == element_kind::byte;
  const bool same_type = ours.call.element == theirs.call.element && ours.call.element_size == theirs.call.element_size;
  if (!untyped && !same_type) throw_misfit(ours, theirs, true);
  if (theirs.size > ours.size || theirs.size % ours.call.element_size != 0) throw_misfit(ours, theirs, false);
}

}  // namespace gangway::detail
