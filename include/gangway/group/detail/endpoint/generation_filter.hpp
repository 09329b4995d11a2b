#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/group/detail/p2p/frame_reader.hpp>

namespace gangway::detail {

/// Reads a stream that outlives generations. An `open` frame starts each generation's frames. Those of an earlier
/// generation than the reader's are dropped, and those of a later one are kept until the reader gets there.
///
/// A `Sink` has `on_open()`, `on_frame(head, body)` and `on_data(transfer, part)`.
class generation_filter {
 public:
  template <class Sink>
  void feed(const_bytes input, std::uint64_t generation, Sink&& sink) {
    while (!input.empty()) {
      if (is_ahead_of(generation)) return keep(input);
      const bool is_current = is_at(generation);
      const auto on_frame = [&](const frame& head, const_bytes body) {
        if (is_current) sink.on_frame(head, body);
      };
      const auto on_data = [&](std::uint64_t transfer, const_bytes part) {
        if (is_current) sink.on_data(transfer, part);
      };
      if (!frames_.feed(input, on_frame, on_data)) return;
      enter(frames_.value());
      if (is_at(generation)) sink.on_open();
    }
  }

  /// The reader has moved on to `generation`. Passes on what has already arrived for it.
  template <class Sink>
  void resume(std::uint64_t generation, Sink&& sink) {
    if (is_at(generation)) sink.on_open();
    feed(std::exchange(early_, {}), generation, sink);
  }

  bool is_at(std::uint64_t generation) const { return is_open_ && generation_ == generation; }
  const frame_reader& frames() const { return frames_; }

 private:
  bool is_ahead_of(std::uint64_t generation) const { return is_open_ && generation_ > generation; }

  /// The sender's flow control bounds this.
  [[gnu::noinline]] void keep(const_bytes input) { early_.insert(early_.end(), input.begin(), input.end()); }

  [[gnu::noinline]] void enter(std::uint64_t next) {
    if (is_open_ && next <= generation_) fail(errc::protocol, "generation {} follows generation {}", next, generation_);
    generation_ = next;
    is_open_ = true;
  }

  frame_reader frames_;
  std::uint64_t generation_ = 0;
  bool is_open_ = false;
  std::vector<std::byte> early_;
};

}  // namespace gangway::detail
