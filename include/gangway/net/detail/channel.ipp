#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/net/detail/channel.hpp>

namespace gangway::detail {

/// Removes up to `count` bytes from the start of `from`, and returns them.
inline channel::const_bytes take_front(channel::const_bytes& from, std::size_t count) {
  const auto taken = from.first(std::min(count, from.size()));
  from = from.subspan(taken.size());
  return taken;
}

GANGWAY_INLINE channel::channel(std::optional<handshake> opening)
    : opening_{std::move(opening)}, is_admitted_{!opening_} {
  if (opening_) opening_->start(output_);
}

GANGWAY_INLINE std::size_t channel::read(const_bytes& input, std::span<std::byte> into) {
  if (!is_admitted_) advance_handshake(input);
  if (tls_) return tls_->read(input, into);
  const const_bytes plain = take_front(input, into.size());
  std::ranges::copy(plain, into.begin());
  return plain.size();
}

GANGWAY_INLINE void channel::read(std::string_view input, std::string& plain) {
  std::array<std::byte, tls_session::max_record_bytes> block;
  const_bytes rest = bytes_of(input);
  for (std::size_t count = block.size(); count == block.size();) {
    count = read(rest, block);
    plain += text_of(std::span{block}.first(count));
  }
}

GANGWAY_INLINE void channel::write(const_bytes head, const_bytes body) {
  if (tls_) return tls_->write(head, body);
  output_.append(text_of(head)).append(text_of(body));
}

GANGWAY_INLINE bool channel::flush(const writer& put) {
  if (!output_.empty()) output_.erase(0, put(bytes_of(output_)));
  return output_.empty();
}

GANGWAY_INLINE std::size_t channel::send(const_bytes head, const_bytes body, const writer& put) {
  std::size_t counted = 0;
  while (flush(put) && is_open()) {
    for (const_bytes* const part : {&head, &body}) {
      const std::size_t sent = take_front(*part, uncounted_).size();
      uncounted_ -= sent;
      counted += sent;
    }
    const std::size_t left = head.size() + body.size();
    if (left == 0) break;
    // A frame is usually a round size and a head, and the few bytes over do not deserve their own system call.
    uncounted_ = left < batch_bytes + tls_session::max_record_bytes ? left : batch_bytes;
    const std::size_t of_head = std::min(head.size(), uncounted_);
    write(head.first(of_head), body.first(uncounted_ - of_head));
  }
  return counted;
}

GANGWAY_INLINE void channel::advance_handshake(const_bytes& input) {
  while (!input.empty() && opening_->wanted() > 0) {
    opening_->receive(text_of(take_front(input, opening_->wanted())), output_);
  }
  is_admitted_ = opening_->outcome() == handshake::answer::admitted;
  if (!is_admitted_) {
    input = {};
  } else if (const auto key = opening_->tls_key()) {
    tls_ = std::make_unique<tls_session>(*key, opening_->is_client(), output_);
  }
}

GANGWAY_INLINE error connection_error(const error& cause, std::string_view peer) {
  const char* const what = cause.code() == errc::unauthorized ? "authentication" : "the connection";
  return {cause.code(), fmt::format("{} failed with {}: {}", what, peer, cause.what())};
}

}  // namespace gangway::detail
