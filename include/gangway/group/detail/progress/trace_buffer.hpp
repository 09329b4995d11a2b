#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/deadline.hpp>
#include <gangway/group/detail/api/call_signature.hpp>

namespace gangway::detail {

/// The time span of one call on a group. Calls that overlap in time get different lanes.
struct call_span {
  std::uint64_t generation = 0;
  std::uint32_t context = 0;
  std::uint32_t tag = 0;
  call_signature call;
  duration begin{}, end{};
  std::uint8_t lane = 0;
  bool failed = false;
};

/// The time span of one stage of a member's work, such as forming a group.
struct stage_span {
  std::string name;
  duration begin{}, end{};
};

struct spans {
  std::vector<stage_span> stages;
  std::vector<call_span> calls;
};

/// What `trace_buffer::take` returns.
struct trace_extract {
  duration taken{};
  spans finished;
  spans unfinished;           ///< These end at `taken`, and appear again in the next extract.
  std::uint64_t omitted = 0;  ///< The number of spans dropped because the buffer was full.
};

/// Records one member's calls and stages since the last `take`, in bounded memory. It is thread-safe.
class trace_buffer {
 public:
  static constexpr std::size_t max_spans = 16384;
  static constexpr std::size_t max_lanes = 32;

  /// Times are relative to `origin`.
  explicit trace_buffer(clock::time_point origin) : origin_{origin} {}

  /// Ends the current stage, and begins the next one unless `name` is empty.
  void enter(std::string name) {
    const std::scoped_lock lock{mutex_};
    const duration time = now();
    if (stage_) keep(finished_.stages, *std::exchange(stage_, std::nullopt), time);
    if (!name.empty()) stage_ = stage_span{std::move(name), time};
  }

  /// `key` identifies the call until its `end`.
  [[gnu::noinline]] void begin(const void* key, const call_span& what) {
    const std::scoped_lock lock{mutex_};
    const std::size_t lane = lane_of(nullptr);
    if (lane == max_lanes) return static_cast<void>(++omitted_);
    keys_[lane] = key;
    in_progress_[lane] = what;
    in_progress_[lane].lane = static_cast<std::uint8_t>(lane);
    in_progress_[lane].begin = now();
  }

  [[gnu::noinline]] void end(const void* key, bool failed) {
    const std::scoped_lock lock{mutex_};
    const std::size_t lane = lane_of(key);
    if (lane == max_lanes) return;
    keys_[lane] = nullptr;
    in_progress_[lane].failed = failed;
    keep(finished_.calls, in_progress_[lane], now());
  }

  trace_extract take() {
    const std::scoped_lock lock{mutex_};
    trace_extract all{.taken = now(), .finished = std::exchange(finished_, {})};
    if (stage_) keep(all.unfinished.stages, *stage_, all.taken);
    for (std::size_t lane = 0; lane < max_lanes; ++lane) {
      if (keys_[lane] != nullptr) keep(all.unfinished.calls, in_progress_[lane], all.taken);
    }
    all.omitted = std::exchange(omitted_, 0);
    return all;
  }

 private:
  duration now() const { return clock::now() - origin_; }

  std::size_t lane_of(const void* key) const {
    return static_cast<std::size_t>(std::ranges::find(keys_, key) - keys_.begin());
  }

  template <class Span>
  void keep(std::vector<Span>& kept, Span span, duration end) {
    if (kept.size() == max_spans) return static_cast<void>(++omitted_);
    span.end = end;
    kept.push_back(std::move(span));
  }

  const clock::time_point origin_;
  std::mutex mutex_;
  std::optional<stage_span> stage_;
  std::array<const void*, max_lanes> keys_{};
  std::array<call_span, max_lanes> in_progress_;
  spans finished_;
  std::uint64_t omitted_ = 0;
};

}  // namespace gangway::detail
