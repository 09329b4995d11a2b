#pragma once

#include <gangway/group/detail/api/topology.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::string host_name(const membership& self) {
  if (!self.host.empty()) return self.host;
  std::string name(256, '\0');
  ::gethostname(name.data(), name.size() - 1);
  return name.substr(0, name.find('\0'));
}

GANGWAY_INLINE std::string locality(const membership& self) {
  static const std::string boot = [] {
    std::string id;
    std::ifstream{"/proc/sys/kernel/random/boot_id"} >> id;
    return id;
  }();
  std::error_code without_proc;
  const auto network = std::filesystem::read_symlink("/proc/self/ns/net", without_proc);
  return fmt::format("{} {} {}", host_name(self), boot, network.string());
}

GANGWAY_INLINE void circle::add(int world_rank, bool is_me) {
  if (is_me) me = static_cast<int>(ranks.size());
  ranks.push_back(world_rank);
}

GANGWAY_INLINE layout::layout(std::uint32_t context_number, gangway::roster all, int rank)
    : context{context_number}, members{std::move(all)} {
  std::map<int, int> leader_of_host;
  for (int each = 0; each < static_cast<int>(members.size()); ++each) {
    const member& next = members[each];
    everyone.add(next.world_rank, each == rank);
    const auto [entry, first] = leader_of_host.try_emplace(next.host_index, static_cast<int>(leaders.ranks.size()));
    if (first) leaders.add(next.world_rank, each == rank);
    leader_of.push_back(entry->second);
    if (next.host_index == members[rank].host_index) neighbours.add(next.world_rank, each == rank);
  }
  if (leaders.ranks.size() == 1 && members.size() > 1 && members.size() <= commons::most_members) {
    place = std::make_unique<commons>(everyone.ranks, everyone.me);
  }
}

}  // namespace gangway::detail
