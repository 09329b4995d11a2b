#pragma once

#include <utility>

#include <gangway/group/detail/api/member_channel.hpp>
#include <gangway/group/secure_channel.hpp>
#include <gangway/net/detail/channel.hpp>

namespace gangway {

struct secure_channel::impl {
  impl(detail::handshake opening, std::optional<int> target, writer put)
      : stream{std::move(opening)}, called{target}, write{std::move(put)} {}

  detail::channel stream;
  std::optional<int> called;
  writer write;
};

GANGWAY_INLINE secure_channel secure_channel::connect(const membership& self, int peer, writer write) {
  return secure_channel{
      std::make_unique<impl>(detail::member_client_handshake(self, peer, -1), peer, std::move(write))};
}

GANGWAY_INLINE secure_channel secure_channel::accept(const membership& self, writer write) {
  auto opening = detail::member_server_handshake(self, -1, [](int) { return detail::handshake::answer::admitted; });
  return secure_channel{std::make_unique<impl>(std::move(opening), std::nullopt, std::move(write))};
}

GANGWAY_INLINE secure_channel::secure_channel(std::unique_ptr<impl> state) : impl_{std::move(state)} { flush(); }
GANGWAY_INLINE secure_channel::secure_channel(secure_channel&& other) noexcept = default;
GANGWAY_INLINE secure_channel& secure_channel::operator=(secure_channel&& other) noexcept = default;
GANGWAY_INLINE secure_channel::~secure_channel() = default;

GANGWAY_INLINE std::optional<int> secure_channel::peer() const {
  return impl_->called ? impl_->called : detail::member_of(impl_->stream.opening());
}

GANGWAY_INLINE void secure_channel::receive(bytes arrived, inbox& sink) {
  if (const auto failure = detail::deliver_through(impl_->stream, arrived, impl_->write, sink, peer())) {
    throw error{*failure};
  }
}

GANGWAY_INLINE std::size_t secure_channel::send(bytes head, bytes body) {
  return impl_->stream.send(head, body, impl_->write);
}

GANGWAY_INLINE bool secure_channel::wants_room() const { return !impl_->stream.output().empty(); }

GANGWAY_INLINE bool secure_channel::flush() {
  const std::size_t before = impl_->stream.output().size();
  impl_->stream.flush(impl_->write);
  return impl_->stream.output().size() < before;
}

}  // namespace gangway
