#pragma once

#include <algorithm>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/group/detail/p2p/frame.hpp>

namespace gangway::detail {

/// Splits the stream from one peer into frames. The body of a data frame is passed on in parts as it arrives; all other
/// frames are passed on whole.
class frame_reader {
 public:
  /// Consumes `input`, but stops after an `open` frame. Returns whether it did.
  template <class OnFrame, class OnData>
  bool feed(const_bytes& input, OnFrame&& on_frame, OnData&& on_data) {
    while (!input.empty()) {
      if (head_filled_ < sizeof head_ && !read_head(input)) return false;
      const auto part = input.first(std::min(input.size(), body_left_));
      input = input.subspan(part.size());
      body_left_ -= part.size();
      if (body_left_ == 0) head_filled_ = 0;

      if (head_.kind == frame_kind::open) return true;
      if (head_.kind == frame_kind::data) {
        on_data(head_.value, part);
      } else if (part.size() == head_.length) {
        on_frame(head_, part);
      } else {
        gathered_.insert(gathered_.end(), part.begin(), part.end());
        if (body_left_ > 0) return false;
        on_frame(head_, const_bytes{gathered_});
        gathered_.clear();
      }
    }
    return false;
  }

  /// How many of the next bytes belong to a data frame.
  std::size_t data_left() const { return head_.kind == frame_kind::data ? body_left_ : 0; }
  /// The transfer of that data frame, or the generation of the `open` frame just read.
  std::uint64_t value() const { return head_.value; }

 private:
  bool read_head(const_bytes& input) {
    const auto part = input.first(std::min(input.size(), sizeof head_ - head_filled_));
    copy_bytes(part, writable_bytes(head_).data() + head_filled_);
    input = input.subspan(part.size());
    head_filled_ += part.size();
    if (head_filled_ < sizeof head_) return false;
    const std::size_t limit = head_.kind == frame_kind::data   ? max_data_size
                              : head_.kind == frame_kind::open ? 0
                                                               : eager_limit;
    if (head_.kind > frame_kind::leave_ack || head_.length > limit) {
      fail(errc::protocol, "invalid frame header (kind {}, length {})", static_cast<int>(head_.kind), head_.length);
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
