#pragma once

#include <algorithm>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/group/detail/p2p/frame.hpp>

namespace gangway::detail {

/// Cuts one peer's stream into frames. Pieces are handed on as they come, and all other frames whole.
class frame_reader {
 public:
  template <class OnFrame, class OnPiece>
  void feed(const_bytes input, OnFrame&& on_frame, OnPiece&& on_piece) {
    while (!input.empty()) {
      if (head_filled_ < sizeof head_ && !read_head(input)) return;
      const auto part = input.first(std::min(input.size(), body_left_));
      input = input.subspan(part.size());
      body_left_ -= part.size();
      if (body_left_ == 0) head_filled_ = 0;

      if (head_.kind == frame_kind::piece) {
        on_piece(head_.value, part);
      } else if (part.size() == head_.length) {
        on_frame(head_, part);
      } else {
        gathered_.insert(gathered_.end(), part.begin(), part.end());
        if (body_left_ > 0) return;
        on_frame(head_, const_bytes{gathered_});
        gathered_.clear();
      }
    }
  }

  /// How many of the next bytes belong to a piece, and of which offer.
  std::size_t piece_left() const { return head_.kind == frame_kind::piece ? body_left_ : 0; }
  std::uint64_t piece_offer() const { return head_.value; }

 private:
  bool read_head(const_bytes& input) {
    const auto part = input.first(std::min(input.size(), sizeof head_ - head_filled_));
    copy_bytes(part, writable_bytes(head_).data() + head_filled_);
    input = input.subspan(part.size());
    head_filled_ += part.size();
    if (head_filled_ < sizeof head_) return false;
    const std::size_t limit = head_.kind == frame_kind::piece ? piece_size : eager_limit;
    if (head_.kind > frame_kind::farewell || head_.length > limit) {
      fail(errc::protocol, "a frame of kind {} and {} bytes", static_cast<int>(head_.kind), head_.length);
    }
    body_left_ = head_.length;
    return true;
  }

  frame head_;
  std::size_t head_filled_ = 0;
  std::size_t body_left_ = 0;
  std::vector<std::byte> gathered_;
};

}  // namespace gangway::detail
