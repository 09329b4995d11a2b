#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/net/detail/handshake.hpp>
#include <gangway/net/detail/tls_session.hpp>

namespace gangway::detail {

/// All that happens to the bytes of a connection, without I/O: the handshake, and then TLS if that asks for it. Control
/// links, the store and the transports each move the bytes in their own way. After an exception it is of no more use.
class channel {
 public:
  using const_bytes = std::span<const std::byte>;

  /// Takes as much as it can without blocking, and returns the count.
  using writer = std::function<std::size_t(const_bytes)>;

  /// Without a handshake, it is open at once and changes nothing.
  explicit channel(std::optional<handshake> opening);
  channel(const channel&) = delete;
  channel& operator=(const channel&) = delete;

  /// Only for a channel that has one.
  const handshake& opening() const { return *opening_; }

  bool is_open() const { return tls_ ? tls_->is_open() : is_admitted_; }
  bool is_encrypted() const { return tls_ != nullptr; }

  /// The bytes that wait to be sent. The caller removes those that it takes.
  std::string& output() { return output_; }

  /// Consumes the start of `input`, and returns how much plain text it has put in `into`. If `into` is not full, it
  /// has consumed all of `input`. It may add to `output`, even if it throws.
  std::size_t read(const_bytes& input, std::span<std::byte> into);

  /// Consumes all of `input`, and appends the plain text.
  void read(std::string_view input, std::string& plain);

  /// Adds all of `head` and `body` to `output`. The channel must be open.
  void write(const_bytes head, const_bytes body = {});

  /// Returns whether `put` has taken all the output.
  bool flush(const writer& put);

  /// A transport's `send`. It counts only bytes whose records `put` has taken whole, so none waits here while its
  /// sender does something else. It may have encrypted more, so the next call must start with the bytes not counted.
  std::size_t send(const_bytes head, const_bytes body, const writer& put);

 private:
  /// Larger batches save system calls, and smaller ones let the receiver start sooner.
  static constexpr std::size_t batch_bytes = 4 * tls_session::max_record_bytes;

  void advance_handshake(const_bytes& input);

  std::optional<handshake> opening_;
  bool is_admitted_;
  std::string output_;
  std::size_t uncounted_ = 0;  ///< Plain bytes that `send` has written, and not yet counted.
  std::unique_ptr<tls_session> tls_;
};

/// The error that a channel has thrown, with the name of the other end.
error connection_error(const error& cause, std::string_view peer);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/net/detail/channel.ipp>
#endif
