#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>
#include <utility>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/net/detail/tls_session.hpp>

namespace gangway::detail {

/// Heartbeats and goodbyes are encrypted while the process exits, so OpenSSL must not free its state then. Only the
/// first call into OpenSSL can ask for that.
inline const int openssl_outlives_exit = ::OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);

/// Also empties this thread's queue of errors, which would confuse OpenSSL's other users.
inline std::string take_openssl_error() {
  const char* const reason = ::ERR_reason_error_string(::ERR_peek_last_error());
  ::ERR_clear_error();
  return reason != nullptr ? reason : "no reason given";
}

inline void require_tls_setup(bool succeeded) {
  if (!succeeded) fail(errc::system, "OpenSSL cannot set up TLS 1.3: {}", take_openssl_error());
}

/// What OpenSSL calls, and the objects that all sessions share. Those are never freed, since threads may outlive
/// `main`.
struct tls_session::callbacks {
  static constexpr std::string_view identity = "gangway";

  static int read(BIO* wire, char* into, std::size_t size, std::size_t* count) {
    auto& self = *static_cast<tls_session*>(::BIO_get_data(wire));
    ::BIO_clear_retry_flags(wire);
    *count = std::min(size, self.input_.size());
    self.is_starved_ = *count == 0;
    if (self.is_starved_) {
      ::BIO_set_retry_read(wire);
      return 0;
    }
    std::memcpy(into, self.input_.data(), *count);
    self.input_ = self.input_.subspan(*count);
    return 1;
  }

  static int write(BIO* wire, const char* from, std::size_t size, std::size_t* count) {
    try {
      static_cast<tls_session*>(::BIO_get_data(wire))->output_.append(from, size);
    } catch (const std::bad_alloc&) {
      return 0;
    }
    *count = size;
    return 1;
  }

  static long control(BIO* /*wire*/, int command, long /*number*/, void* /*pointer*/) {
    return command == BIO_CTRL_FLUSH ? 1 : 0;
  }

  static int find_key(SSL* ssl, const unsigned char* /*identity*/, std::size_t /*size*/, SSL_SESSION** session) {
    constexpr std::array<unsigned char, 2> aes_128_gcm_sha256{0x13, 0x01};
    const key& shared = static_cast<tls_session*>(::BIO_get_data(::SSL_get_rbio(ssl)))->key_;
    std::unique_ptr<SSL_SESSION, void (*)(SSL_SESSION*)> made{::SSL_SESSION_new(), ::SSL_SESSION_free};
    if (!made || ::SSL_SESSION_set1_master_key(made.get(), shared.data(), shared.size()) != 1 ||
        ::SSL_SESSION_set_cipher(made.get(), ::SSL_CIPHER_find(ssl, aes_128_gcm_sha256.data())) != 1 ||
        ::SSL_SESSION_set_protocol_version(made.get(), TLS1_3_VERSION) != 1) {
      return 0;
    }
    *session = made.release();
    return 1;
  }

  static int offer_key(SSL* ssl, const EVP_MD* /*hash*/, const unsigned char** name, std::size_t* size,
                       SSL_SESSION** session) {
    *name = reinterpret_cast<const unsigned char*>(identity.data());
    *size = identity.size();
    return find_key(ssl, *name, *size, session);
  }

  static BIO* new_wire(tls_session& self) {
    static const BIO_METHOD* const method = [] {
      BIO_METHOD* const made = ::BIO_meth_new(::BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "gangway");
      require_tls_setup(made != nullptr && ::BIO_meth_set_read_ex(made, read) == 1 &&
                        ::BIO_meth_set_write_ex(made, write) == 1 && ::BIO_meth_set_ctrl(made, control) == 1);
      return made;
    }();
    BIO* const wire = ::BIO_new(method);
    require_tls_setup(wire != nullptr);
    ::BIO_set_data(wire, &self);
    ::BIO_set_init(wire, 1);
    return wire;
  }

  static SSL_CTX* new_context() {
    SSL_CTX* const made = ::SSL_CTX_new(::TLS_method());
    require_tls_setup(made != nullptr && ::SSL_CTX_set_min_proto_version(made, TLS1_3_VERSION) == 1 &&
                      ::SSL_CTX_set_max_proto_version(made, TLS1_3_VERSION) == 1 &&
                      ::SSL_CTX_set_ciphersuites(made, "TLS_AES_128_GCM_SHA256") == 1);
    // In FIPS mode OpenSSL may lack X25519.
    require_tls_setup(::SSL_CTX_set1_groups_list(made, "X25519:P-256") == 1 ||
                      ::SSL_CTX_set1_groups_list(made, "P-256") == 1);
    ::SSL_CTX_clear_options(made, SSL_OP_ENABLE_MIDDLEBOX_COMPAT | SSL_OP_ALLOW_NO_DHE_KEX);
    ::SSL_CTX_set_session_cache_mode(made, SSL_SESS_CACHE_OFF);
    ::SSL_CTX_set_num_tickets(made, 0);
    ::SSL_CTX_set_psk_use_session_callback(made, offer_key);
    ::SSL_CTX_set_psk_find_session_callback(made, find_key);
    return made;
  }

  static SSL* new_connection() {
    static SSL_CTX* const context = new_context();
    return ::SSL_new(context);
  }
};

GANGWAY_INLINE tls_session::tls_session(const key& shared, bool is_client, std::string& output,
                                        std::uint64_t records_per_key)
    : key_{shared}, output_{output}, records_per_key_{records_per_key}, ssl_{callbacks::new_connection(), ::SSL_free} {
  require_tls_setup(ssl_ != nullptr);
  BIO* const wire = callbacks::new_wire(*this);
  ::SSL_set_bio(ssl_.get(), wire, wire);
  is_client ? ::SSL_set_connect_state(ssl_.get()) : ::SSL_set_accept_state(ssl_.get());
  // No authority is trusted, so this rejects a server that answers with a certificate instead of the key.
  if (is_client) ::SSL_set_verify(ssl_.get(), SSL_VERIFY_PEER, nullptr);
  advance_handshake();
}

GANGWAY_INLINE std::size_t tls_session::read(std::span<const std::byte>& input, std::span<std::byte> into) {
  input_ = input;
  if (!is_open_) advance_handshake();
  std::size_t filled = 0;
  while (is_open_ && filled < into.size() && (!input_.empty() || ::SSL_pending(ssl_.get()) > 0)) {
    std::size_t count = 0;
    is_starved_ = false;
    if (::SSL_read_ex(ssl_.get(), &into[filled], into.size() - filled, &count) != 1) require_starved();
    filled += count;
  }
  input = std::exchange(input_, {});
  return filled;
}

GANGWAY_INLINE void tls_session::write(std::span<const std::byte> head, std::span<const std::byte> body) {
  if (!head.empty() && !body.empty() && head.size() < max_record_bytes) {
    std::array<std::byte, max_record_bytes> joined;
    const std::size_t of_body = std::min(body.size(), joined.size() - head.size());
    std::memcpy(joined.data(), head.data(), head.size());
    std::memcpy(&joined[head.size()], body.data(), of_body);
    write_records(std::span{joined}.first(head.size() + of_body));
    body = body.subspan(of_body);
  } else {
    write_records(head);
  }
  write_records(body);
}

GANGWAY_INLINE void tls_session::advance_handshake() {
  is_starved_ = false;
  if (::SSL_do_handshake(ssl_.get()) != 1) return require_starved();
  if (::SSL_session_reused(ssl_.get()) != 1) fail(errc::peer_lost, "it completed TLS without the job's key");
  is_open_ = true;
}

GANGWAY_INLINE void tls_session::write_records(std::span<const std::byte> plain) {
  if (plain.empty()) return;
  bool succeeded = true;
  if (records_ >= records_per_key_) {
    succeeded = ::SSL_key_update(ssl_.get(), SSL_KEY_UPDATE_NOT_REQUESTED) == 1;
    records_ = 0;
  }
  records_ += (plain.size() + max_record_bytes - 1) / max_record_bytes;
  std::size_t count = 0;
  if (!succeeded || ::SSL_write_ex(ssl_.get(), plain.data(), plain.size(), &count) != 1) {
    fail(errc::peer_lost, "data for it cannot be encrypted (TLS: {})", take_openssl_error());
  }
}

// SSL_get_error would tell the same, but needs the queue of errors emptied before every call, which is slow.
GANGWAY_INLINE void tls_session::require_starved() {
  if (is_starved_) return;
  fail(errc::peer_lost, "its data was damaged or altered on the way (TLS: {})", take_openssl_error());
}

}  // namespace gangway::detail
