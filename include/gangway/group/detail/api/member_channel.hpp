// The channel between two members of a group, for every transport.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <gangway/core/error.hpp>
#include <gangway/group/membership.hpp>
#include <gangway/group/transport.hpp>
#include <gangway/net/detail/channel.hpp>

namespace gangway::detail {

/// The scope names the member that listens, so that a connection cannot be diverted to another.
inline credentials credentials_towards(const membership& self, int listener) {
  return {self.secret, fmt::format("{}/group/{}/{}", listener, self.generation, self.job), self.options.encrypt};
}

inline std::optional<int> claimed_member(std::uint32_t claim) {
  return claim <= std::numeric_limits<int>::max() ? std::optional{static_cast<int>(claim)} : std::nullopt;
}

inline handshake member_client_handshake(const membership& self, int peer, int socket) {
  return handshake::as_client(credentials_towards(self, peer), socket, self.rank);
}

inline handshake member_server_handshake(const membership& self, int socket,
                                         std::function<handshake::answer(int peer)> admit) {
  return handshake::as_server(
      credentials_towards(self, self.rank), socket, [admit = std::move(admit)](std::uint32_t claim) {
        return claimed_member(claim) ? admit(*claimed_member(claim)) : handshake::answer::refused;
      });
}

/// The member that has connected, once it has authenticated.
inline std::optional<int> member_of(const handshake& accepted) {
  return accepted.claim() ? claimed_member(*accepted.claim()) : std::nullopt;
}

/// What a channel has thrown, as the cause for `inbox::lose`.
inline std::string describe_loss(const error& cause) {
  if (cause.code() != errc::unauthorized) return cause.what();
  return "authentication failed: the process at its address has another secret, job or generation";
}

/// Passes `arrived` through the channel to `sink`, and replies through `put` until the channel is open. Returns the
/// error if the channel fails. `peer` is empty for an accepted connection that has not yet authenticated.
inline std::optional<error> deliver_through(channel& stream, channel::const_bytes arrived, const channel::writer& put,
                                            inbox& sink, std::optional<int> peer) {
  const bool was_open = stream.is_open();
  std::optional<error> failure;
  // One record at most, since the head of a frame tells where the rest of it can go without a copy.
  std::array<std::byte, tls_session::max_record_bytes> block;
  for (bool is_full = true; is_full;) {
    std::span<std::byte> into = stream.is_open() ? sink.destination(*peer) : std::span<std::byte>{};
    if (into.empty()) into = block;
    std::size_t count = 0;
    try {
      count = stream.read(arrived, into);
    } catch (const error& cause) {
      failure = {cause.code(), describe_loss(cause)};
    }
    if (!peer) peer = member_of(stream.opening());
    if (count > 0) sink.deliver(*peer, into.first(count));
    is_full = count == into.size();
  }
  if (!was_open) stream.flush(put);
  return failure;
}

}  // namespace gangway::detail
