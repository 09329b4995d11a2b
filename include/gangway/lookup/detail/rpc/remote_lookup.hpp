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

#include <gangway/core/detail/config.hpp>
#include <gangway/lookup/detail/rpc/request_batch.hpp>
#include <gangway/lookup/detail/rpc/slice_server.hpp>
#include <gangway/lookup/detail/table/table_loader.hpp>

namespace gangway::detail {

/// A member's dealings with those whose slices it cannot read: it asks them, from any thread, and answers them.
class remote_lookup {
 public:
  /// Collective.
  remote_lookup(process_group& group, const loaded_table& table, std::size_t ids_per_round);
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
    asker(const router& routes, slice_server& server, int tag);

    std::array<question_round, 2> rounds;
    bool taken = false;
  };

  struct loan {
    explicit loan(remote_lookup& from) : lender{from}, lent{from.take_asker()} {}
    loan(const loan&) = delete;
    loan& operator=(const loan&) = delete;
    ~loan();

    remote_lookup& lender;
    asker& lent;
  };

  asker& take_asker();

  /// As many IDs as, spread evenly, make messages that can still be sent without first being offered.
  std::size_t round_size(question asked) const;

  const router& routes_;
  std::shared_ptr<slice_server> server_;
  std::size_t most_in_round_;
  std::mutex mutex_;
  std::deque<asker> askers_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/lookup/detail/rpc/remote_lookup.ipp>
#endif
