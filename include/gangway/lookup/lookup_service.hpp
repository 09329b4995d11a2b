#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>
#include <tuple>
#include <vector>

#include <gangway/group/process_group.hpp>
#include <gangway/lookup/assignment.hpp>
#include <gangway/lookup/detail/loading.hpp>
#include <gangway/lookup/id_map.hpp>
#include <gangway/lookup/simd.hpp>

namespace gangway {

struct lookup_options {
  /// How many of its IDs a member sends at a time, which bounds the memory of a call. Large groups send fewer, since
  /// one member may be asked for all of them. 0 counts as 1.
  std::size_t ids_per_round = 1 << 17;
  simd kernel = best_simd();
};

/// Which partition each node of a graph is in, when that follows no pattern: a table, spread over a group's members.
/// The answers do not depend on the number of members. To reshard, construct another on the new group.
///
/// Lookups are collective: every member makes the same call, each with IDs of its own, in any number and order. An ID
/// that does not exist is an `errc::out_of_range` for the member that asked. The others get their answers, and the
/// group stays usable. Use it from one thread at a time.
class lookup_service {
 public:
  /// Collective. `group` must stay where it is while lookups are made. If any member fails to load its share, all throw
  /// the same error, and the group stays usable.
  lookup_service(process_group& group, const assignment& parts, const lookup_options& options = {})
      : group_{&group},
        table_{detail::load_table(group, parts, options.kernel)},
        round_{std::clamp<std::size_t>(options.ids_per_round, 1, std::max(most_to_answer / group.size(), 64))} {}

  /// The partition of each global ID.
  void partitions_of(std::span<const std::int64_t> ids, std::span<std::uint32_t> partitions) {
    table_.slice.visit_partitions([&]<class Partition>(const Partition* table) {
      ask<Partition>(question::partition, ids, partitions, [table](auto offsets, std::span<Partition> answers) {
        for (std::size_t i = 0; i < offsets.size(); ++i) {
          detail::prefetch_ahead(table, offsets, i);
          answers[i] = table[offsets[i]];
        }
      });
    });
  }
  std::vector<std::uint32_t> partitions_of(std::span<const std::int64_t> ids) {
    std::vector<std::uint32_t> partitions(ids.size());
    partitions_of(ids, partitions);
    return partitions;
  }

  /// The ID that each node gets when all are renumbered in order of partition, and within one of global ID.
  /// `shuffled` may be `ids` itself.
  void shuffled_ids(std::span<const std::int64_t> ids, std::span<std::int64_t> shuffled) {
    ask<std::int64_t>(question::shuffled_id, ids, shuffled, [this](auto offsets, std::span<std::int64_t> answers) {
      table_.slice.shuffled_ids(offsets, answers);
    });
  }
  std::vector<std::int64_t> shuffled_ids(std::span<const std::int64_t> ids) {
    std::vector<std::int64_t> shuffled(ids.size());
    shuffled_ids(ids, shuffled);
    return shuffled;
  }

  // The rest are not collective.

  /// Between global IDs and typed ones.
  const id_map& ids() const { return table_.ids; }
  std::uint32_t partitions() const { return static_cast<std::uint32_t>(table_.nodes_per_partition.size()); }
  std::span<const std::int64_t> nodes_per_partition() const { return table_.nodes_per_partition; }

  /// The kernel that finds which member holds an ID.
  simd kernel() const { return table_.routes.kernel(); }

  /// The size of this member's tables.
  std::size_t memory_bytes() const { return table_.slice.memory_bytes(); }

 private:
  /// The most IDs that a member is asked for in one round.
  static constexpr int most_to_answer = 1 << 22;

  enum class question : std::uint8_t { partition, shuffled_id };

  /// The two ends of an exchange, kept from round to round for their memory.
  template <class T>
  struct mailbox {
    std::vector<T> out;
    ragged<T> in;
  };
  template <class... Ts>
  using mailboxes = std::tuple<mailbox<Ts>...>;

  /// IDs travel as offsets into a slice, and like the answers in the narrowest width.
  template <class Answer, class Result, class Serve>
  void ask(question asked, std::span<const std::int64_t> ids, std::span<Result> results, Serve serve) {
    if (table_.routes.largest_offset() <= UINT32_MAX)
      return ask_in_rounds<std::uint32_t, Answer>(asked, ids, results, serve);
    ask_in_rounds<std::uint64_t, Answer>(asked, ids, results, serve);
  }

  template <class Offset, class Answer, class Result, class Serve>
  void ask_in_rounds(question asked, std::span<const std::int64_t> ids, std::span<Result> results, Serve serve) {
    auto& offsets = std::get<mailbox<Offset>>(offsets_);
    auto& answers = std::get<mailbox<Answer>>(answers_);
    std::exception_ptr failure;
    for (std::size_t rounds = agree_on_rounds(asked, ids.size()); rounds > 0; --rounds) {
      std::size_t count = std::min(round_, ids.size());
      try {
        detail::check_room(ids.size(), results.size());
        table_.routes.sort(ids.first(count), offsets.out);
      } catch (const error&) {
        // Asks no more, but goes on answering, because the others are waiting.
        failure = std::current_exception();
        ids = {};
        results = {};
        count = 0;
        table_.routes.sort(ids, offsets.out);
      }
      group_->all_to_all_uneven(offsets.out, table_.routes.counts(), offsets.in);

      answers.out.resize(offsets.in.values.size());
      serve(std::span<const Offset>{offsets.in.values}, answers.out);
      answer_counts_.resize(offsets.in.size());
      for (std::size_t rank = 0; rank < answer_counts_.size(); ++rank) answer_counts_[rank] = offsets.in[rank].size();
      group_->all_to_all_uneven(answers.out, answer_counts_, answers.in);

      table_.routes.unsort(answers.in.values, results);
      ids = ids.subspan(count);
      results = results.subspan(count);
    }
    if (failure) std::rethrow_exception(failure);
  }

  /// As many as the member with the most IDs needs. At least one, in which a caller's mistake is found.
  std::size_t agree_on_rounds(question asked, std::size_t ids) {
    std::array<std::size_t, 3> most{std::max<std::size_t>((ids + round_ - 1) / round_, 1), asked == question::partition,
                                    asked == question::shuffled_id};
    group_->allreduce(most, max);
    const auto [rounds, any_partition, any_shuffled_id] = most;
    if (any_partition != 0 && any_shuffled_id != 0) {
      detail::fail(errc::mismatch, "some members asked the lookup service for partitions and others for shuffled IDs");
    }
    return rounds;
  }

  process_group* group_;
  detail::loaded_table table_;
  std::size_t round_;
  mailboxes<std::uint32_t, std::uint64_t> offsets_;
  mailboxes<std::uint8_t, std::uint16_t, std::uint32_t, std::int64_t> answers_;
  std::vector<std::size_t> answer_counts_;
};

}  // namespace gangway
