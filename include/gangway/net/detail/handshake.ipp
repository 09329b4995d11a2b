#pragma once

#include <algorithm>
#include <type_traits>
#include <utility>

#include <openssl/crypto.h>
#include <openssl/hmac.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/random.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/net/detail/handshake.hpp>

namespace gangway::detail {

inline void require_own_version(const std::array<char, 8>& greeting) {
  if (greeting == handshake::greeting) return;
  if (!std::equal(greeting.begin(), greeting.end() - 1, handshake::greeting.begin())) {
    fail(errc::protocol, "what answers at its address is not Gangway");
  }
  fail(errc::protocol, "it runs another version of Gangway, with wire format {} and not {}: use one version everywhere",
       int{greeting.back()}, int{handshake::greeting.back()});
}

[[noreturn]] inline void fail_secret_mismatch() {
  fail(errc::unauthorized, "secret mismatch (check GANGWAY_SECRET_FILE)");
}

template <class Message>
void append_message(std::string& output, const Message& message) {
  static_assert(std::has_unique_object_representations_v<Message>, "padding would be sent and signed");
  output.append(reinterpret_cast<const char*>(&message), sizeof message);
}

GANGWAY_INLINE handshake::handshake(credentials common, int socket, bool is_client)
    : common_{std::move(common)},
      socket_{socket},
      is_client_{is_client},
      next_{is_client ? step::challenge : step::hello} {}

GANGWAY_INLINE handshake handshake::as_client(credentials common, int socket, std::uint32_t claim) {
  handshake made{std::move(common), socket, true};
  made.hello_.body.nonce = random_bytes<16>();
  made.hello_.mac = made.sign("hello");
  made.response_.body.claim = claim;
  return made;
}

GANGWAY_INLINE handshake handshake::as_server(credentials common, int socket, admission admit) {
  handshake made{std::move(common), socket, false};
  made.admit_ = std::move(admit);
  made.challenge_.nonce = random_bytes<16>();
  return made;
}

GANGWAY_INLINE void handshake::start(std::string& output) const {
  is_client_ ? append_message(output, hello_) : append_message(output, challenge_);
}

GANGWAY_INLINE std::size_t handshake::wanted() const {
  constexpr std::array<std::size_t, 5> sizes{sizeof(hello), sizeof(challenge), sizeof(response), sizeof(verdict), 0};
  return sizes.at(static_cast<std::size_t>(next_)) - input_.size();
}

GANGWAY_INLINE void handshake::receive(std::string_view bytes, std::string& output) {
  input_ += bytes;
  if (wanted() > 0) return;
  const std::string whole = std::exchange(input_, {});
  wire_reader message{whole};
  if (next_ == step::hello) return on_hello(message.take<hello>());
  if (next_ == step::challenge) return on_challenge(message.take<challenge>(), output);
  if (next_ == step::response) return on_response(message.take<response>(), output);
  on_verdict(message.take<verdict>());
}

GANGWAY_INLINE std::optional<std::uint32_t> handshake::claim() const {
  return next_ == step::done ? std::optional{response_.body.claim} : std::nullopt;
}

GANGWAY_INLINE std::optional<handshake::answer> handshake::outcome() const {
  return next_ == step::done ? std::optional{verdict_.body.outcome} : std::nullopt;
}

GANGWAY_INLINE std::optional<handshake::digest> handshake::tls_key() const {
  return verdict_.body.uses_tls != 0 ? std::optional{sign("tls")} : std::nullopt;
}

// A wrong HMAC is no error yet: the verdict tells the client.
GANGWAY_INLINE void handshake::on_hello(const hello& received) {
  require_own_version(received.body.version);
  hello_ = received;
  is_introduced_ = is_signed("hello", received.mac);
  next_ = step::response;
}

GANGWAY_INLINE void handshake::on_challenge(const challenge& received, std::string& output) {
  require_own_version(received.version);
  challenge_ = received;
  response_.body.encrypt = common_.encrypt ? 1 : 0;
  response_.body.path = local_path::of(socket_, true);
  response_.mac = sign("response");
  append_message(output, response_);
  next_ = step::verdict;
}

GANGWAY_INLINE void handshake::on_response(const response& received, std::string& output) {
  response_ = received;
  if (!is_introduced_ || !is_signed("response", received.mac)) {
    append_message(output, verdict{});
    fail_secret_mismatch();
  }
  if ((received.body.encrypt != 0) != common_.encrypt) {
    verdict_.body.outcome = answer::other_encryption;
  } else {
    verdict_.body.outcome = admit_ ? admit_(received.body.claim) : answer::admitted;
  }
  verdict_.body.uses_tls = common_.encrypt && !local_path::of(socket_, false).is_same_as(received.body.path) ? 1 : 0;
  verdict_.mac = sign("verdict");
  append_message(output, verdict_);
  finish();
}

GANGWAY_INLINE void handshake::on_verdict(const verdict& received) {
  verdict_ = received;
  if (!is_signed("verdict", received.mac)) fail_secret_mismatch();
  finish();
}

GANGWAY_INLINE void handshake::finish() {
  next_ = step::done;
  if (verdict_.body.outcome != answer::other_encryption) return;
  fail(errc::mismatch,
       "it has encryption {}, and this member has it {}: give --no-encryption or `encrypt` to all alike",
       common_.encrypt ? "off" : "on", common_.encrypt ? "on" : "off");
}

GANGWAY_INLINE handshake::digest handshake::sign(std::string_view purpose) const {
  wire_writer text;
  text.put(purpose).put(common_.scope).put(hello_.body);
  if (purpose != "hello") text.put(challenge_).put(response_.body).put(verdict_.body);
  const std::string& key = common_.key.reveal();
  digest mac{};
  if (::HMAC(::EVP_sha256(), key.data(), static_cast<int>(key.size()),
             reinterpret_cast<const unsigned char*>(text.bytes().data()), text.bytes().size(), mac.data(),
             nullptr) == nullptr) {
    fail(errc::system, "OpenSSL cannot compute an HMAC");
  }
  return mac;
}

GANGWAY_INLINE bool handshake::is_signed(std::string_view purpose, const digest& mac) const {
  return ::CRYPTO_memcmp(mac.data(), sign(purpose).data(), mac.size()) == 0;
}

}  // namespace gangway::detail
