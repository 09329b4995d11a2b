#pragma once

#include <gangway/lookup/detail/table/slice_sharing.hpp>
#include <gangway/lookup/detail/table/table_layout.hpp>
#include <gangway/lookup/detail/table/table_slice.hpp>

namespace gangway::detail {

GANGWAY_INLINE process_group find_sharers(process_group& group, bool willing) {
  process_group host = group.split(group.roster()[group.rank()].host_index);
  shared_memory sample;
  std::array<shared_memory_ticket, 1> ours;
  run_collectively(group, [&] {
    sample = shared_memory{"gangway-table"};
    ours[0] = sample.ticket();
  });
  std::vector<shared_memory_ticket> tickets(host.size());
  host.allgather(ours, tickets);

  const auto opens = [](const shared_memory_ticket& each) { return static_cast<bool>(each.open()); };
  std::array<int, 1> all_can{willing && std::ranges::all_of(tickets, opens)};
  host.allreduce(all_can, min);
  if (all_can[0] != 0) return host;
  return host.split(host.rank());
}

GANGWAY_INLINE slice_list share_slices(process_group& group, const process_group& holders, process_group& sharers,
                                       const std::shared_ptr<table_slice>& own) {
  struct offer {
    shared_memory_ticket pages;
    std::uint64_t end;
    std::int64_t rank;
  };
  const std::array ours{offer{own->pages().ticket(), own->layout().end, holders.rank()}};
  std::vector<offer> offers(sharers.size());
  sharers.allgather(ours, offers);

  slice_list slices(holders.size());
  slices[holders.rank()] = own;
  run_collectively(group, [&] {
    for (const auto& [pages, end, rank] : offers) {
      if (rank == holders.rank()) continue;
      slices[rank] = std::make_shared<table_slice>(shared_memory{pages}, table_layout{own->layout().partitions, end});
    }
  });
  own->pages().close_file();
  return slices;
}

}  // namespace gangway::detail
