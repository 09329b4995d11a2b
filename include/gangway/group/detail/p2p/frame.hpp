#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <gangway/core/detail/copy.hpp>
#include <gangway/group/detail/api/bytes.hpp>
#include <gangway/group/detail/api/call_signature.hpp>

namespace gangway::detail {

/// The wire protocol between members. Small messages use the eager protocol: they are sent whole, at once. Large ones
/// use rendezvous: the sender sends an RTS, and data moves only once a matching receive is posted. The receiver then
/// either fetches the message and sends a FIN, or sends a CTS to have it streamed in data frames.
enum class frame_kind : std::uint8_t {
  eager,       ///< The body is the whole message.
  rts,         ///< Request to send. `value` is the message's size, and the body is an `rts_body`.
  cts,         ///< Clear to send: stream transfer number `value` in data frames.
  data,        ///< The body is the next part of transfer number `value`.
  fin,         ///< The receiver has fetched transfer number `value`.
  credit,      ///< Flow control: `value` more bytes of eager messages have been matched with receives.
  open,        ///< The frames that follow belong to generation `value`.
  heartbeat,   ///< Carries the envelope of a collective that waits for the addressee, if there is one.
  wait_query,  ///< A heartbeat that asks what the addressee is waiting for. `value` numbers the query.
  wait_reply,  ///< The reply to query number `value`.
  returned,    ///< Answers a heartbeat: the sender's program has made its last call, though its services go on.
  revocation,  ///< The body is the error that revoked the group.
  leave,       ///< The sender has finished, and will send no more.
  leave_ack,   ///< Acknowledges a leave: everything before it has been read.
};

/// Identifies the call that a message belongs to.
struct message_envelope {
  /// Identifies the group among those that share these connections.
  std::uint32_t context = 0;
  /// The user's tag, or a collective's sequence number in its group.
  std::uint32_t tag = 0;
  call_signature signature;

  bool matches(const message_envelope& other) const {
    return tag == other.tag && context == other.context && signature.collective() == other.signature.collective();
  }
};

/// The header of every frame.
struct frame {
  frame_kind kind = frame_kind::heartbeat;
  std::array<std::uint8_t, 3> padding{};
  /// The length of the body that follows.
  std::uint32_t length = 0;
  std::uint64_t value = 0;
  message_envelope envelope;
};
static_assert(sizeof(frame) == 48 && std::has_unique_object_representations_v<frame>);

struct rts_body {
  std::uint64_t number;
  /// Where to fetch the message in the sender's memory, or 0 if the sender prefers to stream it.
  std::uint64_t address;
};

/// The largest eager message, and the longest body of any frame except a data frame.
inline constexpr std::size_t eager_limit = 64 << 10;

/// Messages up to this size are eager on every transport, so they never wait for their receive.
inline constexpr std::size_t always_eager_limit = 8 << 10;

/// The longest body of a data frame. Other frames can be sent between two data frames of a large message.
inline constexpr std::size_t max_data_size = 4 << 20;

/// How many bytes of eager messages a sender may be ahead of one receiver before its sends wait.
inline constexpr std::size_t eager_window = 16 << 20;

/// A receiver returns credit in batches of this size, so a sender may have this much more unacknowledged than it is
/// ahead.
inline constexpr std::size_t credit_batch = 4 << 20;

}  // namespace gangway::detail
