#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/lookup/detail/rpc/slice_server.hpp>
#include <gangway/lookup/detail/table/router.hpp>

namespace gangway::detail {

/// Some IDs on their way: sorted by the member that holds them, sent, and put back in the order asked. Each has a
/// *slot*, at which its offset lies among the offsets and its answer among the answers. The memory is kept for the
/// next.
class question_round {
 public:
  /// No other round of this member has the same `answer_tag`.
  question_round(const router& routes, slice_server& server, int answer_tag);

  /// Sends the questions, and meanwhile answers those about the slices on this host. Throws if an ID does not exist.
  void ask(question asked, std::span<const std::int64_t> ids);

  /// Returns once nothing is under way, which the timeout bounds. Gives the group's failure if a call met it.
  std::optional<error> settle();

  /// `results` has the size of the IDs that were asked.
  template <class Result>
  void collect(std::span<Result> results) {
    if (const auto failure = settle()) throw error{*failure};
    const packed_numbers sorted = answers();
    const std::uint32_t* const slots = slots_.data();
    for (std::size_t i = 0; i < results.size(); ++i) results[i] = static_cast<Result>(sorted[slots[i]]);
  }

 private:
  /// Unused slots before each member's: for the header of its question, and the slack of the run before.
  static constexpr std::uint32_t gap = sizeof(question_header) + packed_numbers::slack;

  /// The slots of one member's IDs.
  struct run {
    std::uint32_t begin = 0, size = 0;
  };

  struct exchange {
    explicit exchange(const process_group& channel) : question{channel}, answer{channel} {}
    reusable_call question, answer;
    int rank = 0;
  };

  packed_numbers offsets() { return {offsets_.data(), server_.format().offset_width}; }
  packed_numbers answers() { return {answers_.data(), answer_width_}; }

  template <class T>
  static void make_room(std::vector<T>& buffer, std::size_t size) {
    if (buffer.size() < size) buffer.resize(size);
  }

  void sort(std::span<const std::int64_t> ids);

  void send(question asked, int rank);

  /// Revokes the group, which ends every call.
  void blame(int rank);

  const router& routes_;
  slice_server& server_;
  int answer_tag_;
  std::size_t answer_width_ = 1;

  std::vector<std::uint32_t> ranges_, slots_;  ///< For each ID.
  std::vector<run> runs_;                      ///< By rank.
  std::vector<std::byte> offsets_, answers_;
  std::deque<exchange> exchanges_;
  std::size_t under_way_ = 0;  ///< How many of those.
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/lookup/detail/rpc/request_batch.ipp>
#endif
