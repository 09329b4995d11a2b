#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include <gangway/core/detail/config.hpp>

struct ssl_st;

namespace gangway::detail {

/// One end of a TLS 1.3 connection with a pre-shared key, without I/O. It uses ECDHE and AES-128-GCM, and has no
/// certificates, tickets or early data. Any failure throws `errc::peer_lost`, and is final.
class tls_session {
 public:
  using key = std::array<unsigned char, 32>;

  static constexpr std::size_t max_record_bytes = 16 << 10;

  /// Whatever must be sent is appended to `output`, starting with a client's first message. The default for
  /// `records_per_key` is below AES-GCM's limit of 2^24.5, which OpenSSL leaves to its caller.
  tls_session(const key& shared, bool is_client, std::string& output, std::uint64_t records_per_key = 1U << 23);
  tls_session(const tls_session&) = delete;
  tls_session& operator=(const tls_session&) = delete;

  bool is_open() const { return is_open_; }

  /// Consumes the start of `input`, advances the TLS handshake, and decrypts into `into`. Returns the size of the
  /// plain text. If `into` is not full, it has consumed all of `input`, and has no more to give.
  std::size_t read(std::span<const std::byte>& input, std::span<std::byte> into);

  /// Encrypts `head` and then `body`, with no record boundary between them. The session must be open.
  void write(std::span<const std::byte> head, std::span<const std::byte> body);

 private:
  struct callbacks;

  void advance_handshake();
  void write_records(std::span<const std::byte> plain);

  /// Throws unless the call that has just stopped did so for lack of input.
  void require_starved();

  key key_;
  std::span<const std::byte> input_;
  std::string& output_;
  std::uint64_t records_per_key_;
  std::uint64_t records_ = 0;
  bool is_starved_ = false;
  bool is_open_ = false;
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> ssl_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/net/detail/tls_session.ipp>
#endif
