#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/driver_session.hpp>

namespace gangway::detail::control {

/// Sends what a worker publishes, and then `done`. The text goes in pieces, a few at a time, so that heartbeats never
/// wait behind it. Where a piece ends depends only on the text, and not on the calls that it came from, so the driver
/// can compare members' texts piece by piece.
class result_sender {
 public:
  /// Throws `errc::invalid_argument` if the generation's texts come to more than `max_bytes`.
  void add(std::string text, bool is_part);

  /// No more text will be added in this generation.
  void close(done last) { owed_ = last; }

  /// Forgets the text of a generation that did not finish.
  void reset();

  void on_ack(std::uint64_t bytes) { unacked_bytes_ -= bytes; }

  /// Sends as much as the driver has room for.
  void send(driver_session& session);

 private:
  static constexpr std::size_t max_bytes = std::size_t{512} << 20;
  static constexpr std::size_t piece_bytes = std::size_t{256} << 10;
  static constexpr std::size_t window_bytes = 8 * piece_bytes;

  void send_piece(driver_session& session);

  std::deque<published_result> calls_;
  std::size_t taken_bytes_ = 0;  ///< From the first of `calls_`.
  published_result piece_;
  std::uint32_t last_section_ = 0;
  std::size_t added_bytes_ = 0;
  std::uint64_t unacked_bytes_ = 0;
  std::optional<done> owed_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/worker/result_sender.ipp>
#endif
