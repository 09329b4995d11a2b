#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <gangway/group/process_group.hpp>
#include <gangway/group/run_collectively.hpp>
#include <gangway/lookup/detail/table/router.hpp>
#include <gangway/lookup/detail/table/shared_pages.hpp>

// How the members on a host come to read each other's slices.

namespace gangway::detail {

/// Collective. The members on this host if each is `willing` and can open the others' memory, or else this one alone.
inline process_group find_sharers(process_group& group, bool willing) {
  process_group host = group.split(group.roster()[group.rank()].host_index);
  std::optional<shared_pages> sample;
  std::array<page_ticket, 1> mine;
  run_collectively(group, [&] { mine[0] = sample.emplace().ticket(); });
  std::vector<page_ticket> tickets(host.size());
  host.allgather(mine, tickets);

  const auto opens = [](const page_ticket& each) { return static_cast<bool>(each.redeem()); };
  std::array<int, 1> all_can{willing && std::ranges::all_of(tickets, opens)};
  host.allreduce(all_can, min);
  if (all_can[0] != 0) return host;
  return host.split(host.rank());
}

/// Collective over `group`. Gives the slices of `sharers`, by their ranks among `holders`.
inline slice_list share_slices(process_group& group, const process_group& holders, process_group& sharers,
                               const std::shared_ptr<table_slice>& own) {
  struct offer {
    page_ticket pages;
    std::uint64_t end;
    std::int64_t rank;
  };
  const std::array mine{offer{own->pages().ticket(), own->layout().end, holders.rank()}};
  std::vector<offer> offers(sharers.size());
  sharers.allgather(mine, offers);

  slice_list slices(holders.size());
  slices[holders.rank()] = own;
  run_collectively(group, [&] {
    for (const auto& [pages, end, rank] : offers) {
      if (rank == holders.rank()) continue;
      slices[rank] = std::make_shared<table_slice>(shared_pages{pages}, table_layout{own->layout().partitions, end});
    }
  });
  own->pages().stop_offering();
  return slices;
}

}  // namespace gangway::detail
