#pragma once

#include <gangway/discovery/host_snapshot.hpp>

namespace gangway {

struct host_snapshot::contents {
  host_list hosts;
  std::unordered_map<std::string, int> slots_by_name;
  int slots = 0;
};

GANGWAY_INLINE host_snapshot::host_snapshot() : host_snapshot{host_list{}} {}

GANGWAY_INLINE host_snapshot::host_snapshot(host_list hosts) {
  auto made = std::make_shared<contents>();
  for (const auto& [name, slots] : hosts) made->slots_by_name.emplace(name, slots);
  made->slots = static_cast<int>(total_slots(hosts));
  made->hosts = std::move(hosts);
  contents_ = std::move(made);
}

GANGWAY_INLINE const host_list& host_snapshot::hosts() const { return contents_->hosts; }

GANGWAY_INLINE int host_snapshot::slots() const { return contents_->slots; }

GANGWAY_INLINE bool host_snapshot::contains(const std::string& name) const {
  return contents_->slots_by_name.contains(name);
}

GANGWAY_INLINE int host_snapshot::slots_of(const std::string& name) const {
  return contains(name) ? contents_->slots_by_name.at(name) : 0;
}

}  // namespace gangway
