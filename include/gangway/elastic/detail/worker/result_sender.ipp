#pragma once

#include <algorithm>
#include <utility>

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/worker/result_sender.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE void result_sender::add(std::string text, bool is_part) {
  if (added_bytes_ + text.size() > max_bytes) {
    fail(errc::invalid_argument, "cannot publish a result of {} bytes: the limit is {}", added_bytes_ + text.size(),
         max_bytes);
  }
  added_bytes_ += text.size();
  if (is_part != (last_section_ % 2 == 1)) ++last_section_;
  calls_.push_back({std::move(text), last_section_});
}

GANGWAY_INLINE void result_sender::reset() {
  const std::uint64_t on_their_way = unacked_bytes_;
  *this = {};
  unacked_bytes_ = on_their_way;
}

GANGWAY_INLINE void result_sender::send(driver_session& session) {
  while (!calls_.empty() && unacked_bytes_ < window_bytes) {
    const published_result& call = calls_.front();
    if (call.section != piece_.section) send_piece(session);
    piece_.section = call.section;
    const std::size_t count = std::min(call.text.size() - taken_bytes_, piece_bytes - piece_.text.size());
    piece_.text.append(call.text, taken_bytes_, count);
    taken_bytes_ += count;
    if (piece_.text.size() == piece_bytes) send_piece(session);
    if (taken_bytes_ < call.text.size()) continue;
    calls_.pop_front();
    taken_bytes_ = 0;
  }
  if (!calls_.empty() || !owed_) return;
  send_piece(session);
  session.send(*std::exchange(owed_, std::nullopt));
}

GANGWAY_INLINE void result_sender::send_piece(driver_session& session) {
  if (piece_.text.empty()) return;
  unacked_bytes_ += piece_.text.size();
  session.send(published_result{std::exchange(piece_.text, {}), piece_.section});
}

}  // namespace gangway::detail::control
