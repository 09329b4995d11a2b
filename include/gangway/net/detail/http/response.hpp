#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/net/detail/http/libcurl.hpp>

namespace gangway::detail {

/// An HTTP response in progress. It makes progress only inside a call, and destroying it abandons the transfer.
///
/// An unreachable server is an `errc::peer_lost`, a slow one `errc::timed_out`, a cancelled wait `errc::revoked`, and a
/// certificate that either side rejects `errc::unauthorized`.
class http_response {
 public:
  static constexpr std::size_t max_buffered_bytes = std::size_t{128} << 20;

  /// `server` names the other side in errors.
  http_response(std::shared_ptr<CURLM> pool, std::string server);
  http_response(http_response&&) = delete;
  ~http_response() { libcurl().multi_remove_handle(pool_.get(), handle_.get()); }

  template <class Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode problem = libcurl().easy_setopt(handle_.get(), option, value)) {
      fail(errc::unsupported, "libcurl refuses option {}: {}", static_cast<int>(option),
           libcurl().easy_strerror(problem));
    }
  }

  void add_header(const std::string& line);

  /// Sends the request, and returns the HTTP status.
  long start(deadline until, const std::stop_token& cancel);

  std::string whole_body(deadline until, const std::stop_token& cancel);

  /// What the `Retry-After` header asks for, or zero. Call it after `whole_body`.
  std::chrono::seconds retry_after() const;

  /// Returns nothing if the deadline passes or the body ends first. Even past the deadline, it reads what has arrived.
  std::optional<std::string> next_line(deadline until, const std::stop_token& cancel);

  bool ended() const { return result_.has_value(); }

 private:
  static std::size_t receive(char* bytes, std::size_t one, std::size_t size, void* self) noexcept;

  template <class Ready>
  bool wait_for(Ready ready, deadline until, const std::stop_token& cancel) {
    const std::stop_callback wake{cancel, [this] { libcurl().multi_wakeup(pool_.get()); }};
    for (int busy_sockets = 1; !ready();) {
      if (result_ && result_ != CURLE_OK) fail_transfer();
      if (cancel.stop_requested()) fail(errc::revoked, "the request to {} was cancelled", server_);
      if (result_ || (busy_sockets == 0 && until.passed())) return false;
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(until.remaining()).count();
      advance(static_cast<int>(std::min<std::int64_t>(left, 60'000)), busy_sockets);
    }
    return true;
  }

  /// Drives all the pool's transfers, since libcurl cannot drive just one.
  void advance(int milliseconds, int& busy_sockets);

  [[noreturn]] void fail_timed_out() const { fail(errc::timed_out, "{} did not answer in time", server_); }

  [[noreturn]] void fail_transfer() const;

  std::shared_ptr<CURLM> pool_;
  std::string server_;
  std::string buffer_;
  std::optional<CURLcode> result_;
  std::array<char, CURL_ERROR_SIZE> error_buffer_{};
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, libcurl().slist_free_all};
  std::unique_ptr<CURL, void (*)(CURL*)> handle_{libcurl().easy_init(), libcurl().easy_cleanup};
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/net/detail/http/response.ipp>
#endif
