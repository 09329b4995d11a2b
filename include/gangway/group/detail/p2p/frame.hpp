#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <gangway/core/detail/copy.hpp>
#include <gangway/group/detail/api/bytes.hpp>
#include <gangway/group/detail/api/call_signature.hpp>

namespace gangway::detail {

/// A small message travels whole, at once. A large one is offered, and moves only when its receiver has a place for
/// it: the receiver fetches it and sends a receipt, or asks for it in pieces.
enum class frame_kind : std::uint8_t {
  message,     ///< The body is the whole message.
  offer,       ///< `value` is the message's size, and the body an `offer_terms`.
  request,     ///< Send offer number `value` in pieces.
  piece,       ///< The body is the next part of offer number `value`.
  receipt,     ///< Offer number `value` has been fetched.
  credit,      ///< `value` more bytes of small messages have found their receives.
  heartbeat,   ///< With the envelope of a collective that waits for the addressee, if one does.
  inquiry,     ///< A heartbeat that asks what the addressee waits for. `value` numbers the inquiry.
  report,      ///< The answer to inquiry number `value`.
  revocation,  ///< The body is the error that broke the group.
  leave,       ///< The sender has finished, and will send no more.
  farewell,    ///< Answers a leave: all that came before it has been read.
};

/// Which call a message belongs to.
struct envelope {
  /// Which of the groups that share these connections.
  std::uint32_t context = 0;
  /// The user's tag, or a collective's number in its group.
  std::uint32_t tag = 0;
  call_signature call;

  bool matches(const envelope& other) const {
    return tag == other.tag && context == other.context && call.collective() == other.call.collective();
  }
};

struct frame {
  frame_kind kind = frame_kind::heartbeat;
  std::array<std::uint8_t, 3> padding{};
  /// Of the body that follows.
  std::uint32_t length = 0;
  std::uint64_t value = 0;
  envelope about;
};
static_assert(sizeof(frame) == 48 && std::has_unique_object_representations_v<frame>);

struct offer_terms {
  std::uint64_t number;
  /// 0 if the sender would rather send pieces.
  std::uint64_t address;
};

/// The longest body of any frame but a piece.
inline constexpr std::size_t eager_limit = 64 << 10;

/// Up to this size a message never waits for its receive, on any transport.
inline constexpr std::size_t unconditional_message_limit = 8 << 10;

/// Other frames can pass a large message between two of its pieces.
inline constexpr std::size_t piece_size = 4 << 20;

/// How far, in bytes of small messages, a sender may run ahead of one receiver before its calls wait.
inline constexpr std::size_t small_message_window = 16 << 20;

/// A receiver gives credit in lumps of this size, so a sender's debt may be that much more than it is ahead.
inline constexpr std::size_t credit_lump = 4 << 20;

}  // namespace gangway::detail
