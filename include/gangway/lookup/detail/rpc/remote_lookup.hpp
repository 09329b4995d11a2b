#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <utility>

#include <gangway/lookup/detail/rpc/request_batch.hpp>
#include <gangway/lookup/detail/rpc/slice_server.hpp>
#include <gangway/lookup/detail/table/table_loader.hpp>

namespace gangway::detail {

/// A member's dealings with those whose slices it cannot read: it asks them, from any thread, and answers them.
class remote_lookup {
 public:
  /// Collective.
  remote_lookup(process_group& group, const loaded_table& table, std::size_t ids_per_round)
      : routes_{table.routes},
        server_{std::make_shared<slice_server>(
            group.split(0), table.own,
            question_format{routes_.largest_offset(), table.own->layout().partitions, table.ids.size()})},
        most_in_round_{std::clamp<std::size_t>(ids_per_round, 1, question_format::most_ids)} {
    communicator_of(group).lodge(server_);
  }
  remote_lookup(const remote_lookup&) = delete;
  remote_lookup& operator=(const remote_lookup&) = delete;
  ~remote_lookup() { server_->retire(); }

  /// Each round is sent before the answers to the last are awaited, so that both ends have work.
  template <class Result>
  void ask(question asked, std::span<const std::int64_t> ids, std::span<Result> results) {
    const loan mine{*this};
    const std::size_t step = round_size(asked);
    std::span<Result> awaited;
    std::size_t turn = 0;
    for (std::size_t first = 0; first < ids.size(); first += step, turn ^= 1U) {
      const std::size_t count = std::min(step, ids.size() - first);
      mine.lent.rounds[turn].ask(asked, ids.subspan(first, count));
      mine.lent.rounds[turn ^ 1U].collect(std::exchange(awaited, results.subspan(first, count)));
    }
    mine.lent.rounds[turn ^ 1U].collect(awaited);
  }

 private:
  /// What one thread needs to ask.
  struct asker {
    asker(const router& routes, slice_server& server, int tag)
        : rounds{{{routes, server, tag}, {routes, server, tag + 1}}} {}

    std::array<question_round, 2> rounds;
    bool taken = false;
  };

  struct loan {
    explicit loan(remote_lookup& from) : lender{from}, lent{from.take_asker()} {}
    loan(const loan&) = delete;
    loan& operator=(const loan&) = delete;
    ~loan() {
      // After a bad ID, the round before it is still under way.
      for (question_round& each : lent.rounds) each.settle();
      lender.server_->hand_over();
      const std::scoped_lock lock{lender.mutex_};
      lent.taken = false;
    }

    remote_lookup& lender;
    asker& lent;
  };

  asker& take_asker() {
    const std::scoped_lock lock{mutex_};
    const auto idle = std::ranges::find(askers_, false, &asker::taken);
    const int next_tag = question_format::tag + 1 + 2 * static_cast<int>(askers_.size());
    asker& found = idle != askers_.end() ? *idle : askers_.emplace_back(routes_, *server_, next_tag);
    found.taken = true;
    return found;
  }

  /// As many IDs as, spread evenly, make messages that can still be sent without first being offered.
  std::size_t round_size(question asked) const {
    const question_format& format = server_->format();
    const std::size_t width = std::max(format.offset_width, format.answer_width(asked));
    return std::min(most_in_round_, routes_.slices().size() * (eager_limit * 7 / 8 / width));
  }

  const router& routes_;
  std::shared_ptr<slice_server> server_;
  std::size_t most_in_round_;
  std::mutex mutex_;
  std::deque<asker> askers_;
};

}  // namespace gangway::detail
