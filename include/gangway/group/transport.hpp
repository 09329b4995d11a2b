#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <gangway/group/membership.hpp>

namespace gangway {

/// The callbacks through which a transport reports received bytes and lost peers. Only `progress` may call them, and
/// they never call back into the transport.
class inbox {
 public:
  /// Delivers the next bytes from `peer`, split at any point. They need to stay valid only during the call.
  virtual void deliver(int peer, std::span<const std::byte> bytes) = 0;

  /// The buffer that the next bytes from `peer` are destined for, or empty if that is not known. A transport may
  /// receive directly into it and then `deliver` that same memory, which saves a copy.
  virtual std::span<std::byte> destination(int peer) = 0;

  /// Reports that nothing more will come from `peer`. Call it once, after the peer's last bytes. `cause` completes the
  /// message "rank 3 was lost: ", as in "its connection closed".
  virtual void lose(int peer, std::string_view cause) = 0;

 protected:
  ~inbox() = default;
};

/// One member's end of an ordered, reliable byte stream to and from each other member. Framing, matching, timeouts,
/// heartbeats and collectives are built on top of it. No call may block, and only one thread calls at a time.
///
/// - `Transport{membership}` starts listening. It must never deliver bytes from a peer with another secret, job or
///   generation. This member's number is `rank`. An elastic worker keeps its transport through all regroupings, in
///   which each newcomer gets a number that nobody has had. So a number is any `int` from 0 up, however small `size`
///   is, and `generation` is the job's first.
/// - `address()` returns the text that other members pass to `connect`.
/// - `connect(peer, address)` starts to open the stream, unless it is already open or opening. Either end may connect,
///   or both at once. If the stream cannot be opened, the peer is reported lost.
/// - `send(peer, head, body)` copies as much of `head` and then `body` as it can now, and returns the count, which may
///   be 0. It is called only after a `connect` to that peer or a delivery from it. The next `send` to that peer starts
///   with whatever it did not take, so a transport may prepare more than it takes.
/// - `disconnect(peer)` closes the stream to a former member, if there is one, and frees all that it knows of that
/// peer.
///   Nothing more of that stream is delivered or reported here. The peer, if it lives, reports this member lost.
/// - `progress(inbox)` delivers a bounded amount of what has arrived, reports lost peers, and returns whether anything
///   happened. It may overlook a rare event, such as a new connection, for a few thousand calls, but not in the call
///   that follows `arm`.
/// - `arm()` prepares for sleep. After it returns true, and until the next `progress`, `descriptor()` becomes readable
///   when there is something to deliver or report, or room for a `send` that was cut short. It returns false if there
///   already is.
/// - The destructor closes the streams, and so does the death of the process. Either way, peers report this member
///   lost.
///
/// `testing::check_transport` tests all of this.
template <class Transport>
concept transport_policy = std::constructible_from<Transport, const membership&> &&
                           requires(Transport& transport, int peer, std::span<const std::byte> bytes, inbox& sink) {
                             { transport.address() } -> std::convertible_to<std::string>;
                             transport.connect(peer, std::string{});
                             transport.disconnect(peer);
                             { transport.send(peer, bytes, bytes) } -> std::same_as<std::size_t>;
                             { transport.progress(sink) } -> std::same_as<bool>;
                             { transport.arm() } -> std::same_as<bool>;
                             { transport.descriptor() } -> std::same_as<int>;
                           };

/// A transport that can also copy directly from a peer's memory. Large messages then take a single copy.
///
/// - `can_fetch(peer)` returns whether fetches between this member and that peer are likely to succeed.
/// - `fetch(peer, address, into)` returns whether it succeeded. If not, the bytes travel through the stream instead.
/// - After `withdraw()`, no fetch from this member succeeds, not even one in progress, so its buffers can be reused.
/// - `resume_fetching(generation)` undoes `withdraw`, for the peers whose last call of it passed the same number.
template <class Transport>
concept fetching_transport =
    transport_policy<Transport> && requires(Transport& transport, std::uint64_t address, std::span<std::byte> into) {
      { transport.can_fetch(0) } -> std::same_as<bool>;
      { transport.fetch(0, address, into) } -> std::same_as<bool>;
      transport.withdraw();
      transport.resume_fetching(std::uint64_t{});
    };

/// A transport that declares `static constexpr bool shares_memory = true`. A group whose members are all on one host
/// then maps a shared region of its own, and some collectives use that instead of sending messages.
template <class Transport>
concept sharing_transport = transport_policy<Transport> && Transport::shares_memory;

}  // namespace gangway
