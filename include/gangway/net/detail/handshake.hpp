#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/net/detail/local_path.hpp>

namespace gangway::detail {

/// What both ends of a connection must have in common.
struct credentials {
  secret key;
  /// Names the service, and is never sent. A member of another job is thus rejected even if it has the same secret.
  std::string scope;
  bool encrypt = true;  ///< Whether TLS is used between machines.
};

/// The start of every connection: both ends prove that they know the secret, and settle whether TLS follows. It reads
/// and writes no socket. There are four messages of fixed size, and the first two cross:
///
///     client -> hello       a fresh nonce, with an HMAC
///     server -> challenge   a fresh nonce
///     client -> response    its claim (its identity), its wish for encryption and its `local_path`, with an HMAC
///     server -> verdict     the answer to the claim, and whether TLS follows, with an HMAC
///
/// Each HMAC after the first covers all the messages before it, so none can be replayed or altered to turn TLS off.
class handshake {
 public:
  using digest = std::array<unsigned char, 32>;

  enum class answer : std::uint8_t {
    admitted = 1,
    duplicate,  ///< The server is connecting to the client, and keeps that connection.
    refused,    ///< The server has given the client up.
    other_encryption,
  };

  /// Decides on an authentic claim.
  using admission = std::function<answer(std::uint32_t claim)>;

  /// The last byte is the version of everything that Gangway sends over a connection.
  static constexpr std::array<char, 8> greeting{'g', 'a', 'n', 'g', 'w', 'a', 'y', 3};

  /// How often a client connects, while `is_worth_retrying`.
  static constexpr int max_attempts = 50;

  /// `socket` is only asked for its addresses. With -1, the ends count as different machines.
  static handshake as_client(credentials common, int socket, std::uint32_t claim = 0);
  static handshake as_server(credentials common, int socket, admission admit = {});

  /// Appends this end's first message.
  void start(std::string& output) const;

  /// The number of bytes missing from the next message, or 0 at the end.
  std::size_t wanted() const;

  /// Takes up to `wanted()` bytes, and appends any reply. Throws `errc::unauthorized` for another secret or scope,
  /// `errc::protocol` for another version and `errc::mismatch` for another `encrypt`. The reply is still worth sending.
  void receive(std::string_view bytes, std::string& output);

  bool is_client() const { return is_client_; }

  /// Whether the client's hello was made with the secret. It may be a replay, so this is only a reason to wait for it.
  bool is_introduced() const { return is_introduced_; }

  /// For a client whose connection has ended: whether that was a Gangway server making room for other connections.
  bool is_worth_retrying() const { return next_ == step::verdict; }

  /// The client's claim, once it has proved it.
  std::optional<std::uint32_t> claim() const;

  /// Set at the end.
  std::optional<answer> outcome() const;

  /// At the end: the pre-shared key for TLS, which is new for each connection, or nothing if TLS does not follow.
  std::optional<digest> tls_key() const;

 private:
  enum class step : std::uint8_t { hello, challenge, response, verdict, done };

  struct challenge {
    std::array<char, 8> version = greeting;
    std::array<unsigned char, 16> nonce{};
  };

  struct hello {
    challenge body;
    digest mac{};
  };

  struct response {
    struct {
      std::uint32_t claim = 0;
      std::uint16_t encrypt = 0;
      local_path path;
    } body;
    digest mac{};
  };

  /// All zeros for a client that has failed to authenticate.
  struct verdict {
    struct {
      answer outcome{};
      std::uint8_t uses_tls = 0;
    } body;
    digest mac{};
  };

  handshake(credentials common, int socket, bool is_client);

  void on_hello(const hello& received);
  void on_challenge(const challenge& received, std::string& output);
  void on_response(const response& received, std::string& output);
  void on_verdict(const verdict& received);
  void finish();

  digest sign(std::string_view purpose) const;
  bool is_signed(std::string_view purpose, const digest& mac) const;

  credentials common_;
  int socket_;
  bool is_client_;
  bool is_introduced_ = false;
  step next_;
  admission admit_;
  std::string input_;

  // The messages so far. Those still to come are zeros, and so are signed as such.
  hello hello_;
  challenge challenge_;
  response response_;
  verdict verdict_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/net/detail/handshake.ipp>
#endif
