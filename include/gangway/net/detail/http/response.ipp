#pragma once

#include <gangway/net/detail/http/response.hpp>

namespace gangway::detail {

GANGWAY_INLINE http_response::http_response(std::shared_ptr<CURLM> pool, std::string server)
    : pool_{std::move(pool)}, server_{std::move(server)} {
  set(CURLOPT_PRIVATE, this);
  set(CURLOPT_WRITEDATA, this);
  set(CURLOPT_WRITEFUNCTION, &receive);
  set(CURLOPT_ERRORBUFFER, error_buffer_.data());
}

GANGWAY_INLINE void http_response::add_header(const std::string& line) {
  headers_.reset(libcurl().slist_append(headers_.release(), line.c_str()));
  set(CURLOPT_HTTPHEADER, headers_.get());
}

GANGWAY_INLINE long http_response::start(deadline until, const std::stop_token& cancel) {
  libcurl().multi_add_handle(pool_.get(), handle_.get());
  long status = 0;
  const auto has_status = [&] {
    libcurl().easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &status);
    return status != 0;
  };
  if (!wait_for(has_status, until, cancel)) fail_timed_out();
  return status;
}

GANGWAY_INLINE std::string http_response::whole_body(deadline until, const std::stop_token& cancel) {
  if (!wait_for([&] { return result_ == CURLE_OK; }, until, cancel)) fail_timed_out();
  return std::exchange(buffer_, {});
}

GANGWAY_INLINE std::chrono::seconds http_response::retry_after() const {
  curl_off_t seconds = 0;
  libcurl().easy_getinfo(handle_.get(), CURLINFO_RETRY_AFTER, &seconds);
  return std::chrono::seconds{std::clamp<curl_off_t>(seconds, 0, 600)};  // A wrong header must not silence us for days.
}

GANGWAY_INLINE std::optional<std::string> http_response::next_line(deadline until, const std::stop_token& cancel) {
  std::size_t length = 0;
  const auto has_line = [&] {
    length = std::min(buffer_.find('\n', length), buffer_.size());
    return length < buffer_.size();
  };
  if (!wait_for(has_line, until, cancel)) return std::nullopt;
  std::string line = buffer_.substr(0, length);
  buffer_.erase(0, line.size() + 1);
  return line;
}

GANGWAY_INLINE std::size_t http_response::receive(char* bytes, std::size_t /*one*/, std::size_t size,
                                                  void* self) noexcept {
  std::string& buffer = static_cast<http_response*>(self)->buffer_;
  if (size > max_buffered_bytes - buffer.size()) return 0;
  buffer.append(bytes, size);
  return size;
}

GANGWAY_INLINE void http_response::advance(int milliseconds, int& busy_sockets) {
  int count = 0;
  CURLMcode problem = libcurl().multi_poll(pool_.get(), nullptr, 0, milliseconds, &busy_sockets);
  if (problem == CURLM_OK) problem = libcurl().multi_perform(pool_.get(), &count);
  if (problem != CURLM_OK) fail(errc::system, "cannot wait for {}: {}", server_, libcurl().multi_strerror(problem));
  while (const CURLMsg* done = libcurl().multi_info_read(pool_.get(), &count)) {
    void* owner = nullptr;
    libcurl().easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &owner);
    static_cast<http_response*>(owner)->result_ = done->data.result;
  }
}

GANGWAY_INLINE void http_response::fail_transfer() const {
  const std::string_view cause = error_buffer_[0] != '\0' ? error_buffer_.data() : libcurl().easy_strerror(*result_);
  switch (*result_) {
    case CURLE_WRITE_ERROR:
      fail(errc::protocol, "{} sent a response that is over the limit of {} bytes", server_, max_buffered_bytes);
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_SSL_CERTPROBLEM:
    case CURLE_BAD_FUNCTION_ARGUMENT:
      fail(errc::bad_input, "cannot use the TLS files for {}: {}", server_, cause);
    case CURLE_PEER_FAILED_VERIFICATION:
      fail(errc::unauthorized, "{} is not trusted: {}", server_, cause);
    default:
      // TLS 1.3 rejects a client after the handshake, so only the text distinguishes that from a broken connection.
      if (cause.find(" alert ") != std::string_view::npos) {
        fail(errc::unauthorized, "{} refuses this client, whose certificate may be missing: {}", server_, cause);
      }
      fail(errc::peer_lost, "cannot reach {}: {}", server_, cause);
  }
}

}  // namespace gangway::detail
