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
#include <gangway/core/detail/fail.hpp>
#include <gangway/net/detail/http/libcurl.hpp>

namespace gangway::detail {

/// An answer that is still arriving. It advances only inside a call, and destroying it abandons it.
///
/// A server that is gone is an `errc::peer_lost`, a slow one `errc::timed_out`, a cancelled wait `errc::revoked`, and a
/// certificate that either side refuses `errc::unauthorized`.
class http_response {
 public:
  static constexpr std::size_t most_unread_bytes = std::size_t{128} << 20;

  /// `server` names the other side in errors.
  http_response(std::shared_ptr<CURLM> pool, std::string server) : pool_{std::move(pool)}, server_{std::move(server)} {
    set(CURLOPT_PRIVATE, this);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_WRITEFUNCTION, &receive);
    set(CURLOPT_ERRORBUFFER, complaint_.data());
  }
  http_response(http_response&&) = delete;
  ~http_response() { libcurl().multi_remove_handle(pool_.get(), handle_.get()); }

  template <class Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode problem = libcurl().easy_setopt(handle_.get(), option, value)) {
      fail(errc::unsupported, "libcurl refuses option {}: {}", static_cast<int>(option),
           libcurl().easy_strerror(problem));
    }
  }

  void add_header(const std::string& line) {
    headers_.reset(libcurl().slist_append(headers_.release(), line.c_str()));
    set(CURLOPT_HTTPHEADER, headers_.get());
  }

  /// Sends the request, and gives the answer's status.
  long start(deadline until, const std::stop_token& cancel) {
    libcurl().multi_add_handle(pool_.get(), handle_.get());
    long status = 0;
    const auto has_status = [&] {
      libcurl().easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &status);
      return status != 0;
    };
    if (!wait_for(has_status, until, cancel)) fail_late();
    return status;
  }

  std::string whole_body(deadline until, const std::stop_token& cancel) {
    if (!wait_for([&] { return outcome_ == CURLE_OK; }, until, cancel)) fail_late();
    return std::exchange(unread_, {});
  }

  /// Nothing if there is no whole line by the deadline, or never will be. With no time left it takes what has arrived.
  std::optional<std::string> next_line(deadline until, const std::stop_token& cancel) {
    std::size_t length = 0;
    const auto has_line = [&] {
      length = std::min(unread_.find('\n', length), unread_.size());
      return length < unread_.size();
    };
    if (!wait_for(has_line, until, cancel)) return std::nullopt;
    std::string line = unread_.substr(0, length);
    unread_.erase(0, line.size() + 1);
    return line;
  }

  bool ended() const { return outcome_.has_value(); }

 private:
  static std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t size, void* self) noexcept {
    std::string& unread = static_cast<http_response*>(self)->unread_;
    if (size > most_unread_bytes - unread.size()) return 0;
    unread.append(bytes, size);
    return size;
  }

  template <class Ready>
  bool wait_for(Ready ready, deadline until, const std::stop_token& cancel) {
    const std::stop_callback wake{cancel, [this] { libcurl().multi_wakeup(pool_.get()); }};
    for (int busy_sockets = 1; !ready();) {
      if (outcome_ && outcome_ != CURLE_OK) fail_transfer();
      if (cancel.stop_requested()) fail(errc::revoked, "the request to {} was cancelled", server_);
      if (outcome_ || (busy_sockets == 0 && until.passed())) return false;
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(until.remaining()).count();
      advance(static_cast<int>(std::min<std::int64_t>(left, 60'000)), busy_sockets);
    }
    return true;
  }

  /// Moves all the pool's transfers on, since libcurl cannot move just one.
  void advance(int milliseconds, int& busy_sockets) {
    int count = 0;
    CURLMcode problem = libcurl().multi_poll(pool_.get(), nullptr, 0, milliseconds, &busy_sockets);
    if (problem == CURLM_OK) problem = libcurl().multi_perform(pool_.get(), &count);
    if (problem != CURLM_OK) fail(errc::system, "cannot wait for {}: {}", server_, libcurl().multi_strerror(problem));
    while (const CURLMsg* done = libcurl().multi_info_read(pool_.get(), &count)) {
      void* owner = nullptr;
      libcurl().easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &owner);
      static_cast<http_response*>(owner)->outcome_ = done->data.result;
    }
  }

  [[noreturn]] void fail_late() const { fail(errc::timed_out, "{} did not answer in time", server_); }

  [[noreturn]] void fail_transfer() const {
    const std::string_view cause = complaint_[0] != '\0' ? complaint_.data() : libcurl().easy_strerror(*outcome_);
    switch (*outcome_) {
      case CURLE_WRITE_ERROR:
        fail(errc::protocol, "{} sent an answer that is over the limit of {} bytes", server_, most_unread_bytes);
      case CURLE_SSL_CACERT_BADFILE:
      case CURLE_SSL_CERTPROBLEM:
      case CURLE_BAD_FUNCTION_ARGUMENT:
        fail(errc::bad_input, "cannot use the TLS files for {}: {}", server_, cause);
      case CURLE_PEER_FAILED_VERIFICATION:
        fail(errc::unauthorized, "{} is not trusted: {}", server_, cause);
      default:
        // Under TLS 1.3 a refusal comes after the handshake, so only its text tells it from a broken connection.
        if (cause.find(" alert ") != std::string_view::npos) {
          fail(errc::unauthorized, "{} refuses this client, whose certificate may be missing: {}", server_, cause);
        }
        fail(errc::peer_lost, "cannot reach {}: {}", server_, cause);
    }
  }

  std::shared_ptr<CURLM> pool_;
  std::string server_;
  std::string unread_;
  std::optional<CURLcode> outcome_;
  std::array<char, CURL_ERROR_SIZE> complaint_{};
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, libcurl().slist_free_all};
  std::unique_ptr<CURL, void (*)(CURL*)> handle_{libcurl().easy_init(), libcurl().easy_cleanup};
};

}  // namespace gangway::detail
