#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <utility>

#include <gangway/discovery/host.hpp>

namespace gangway {

/// The usable hosts at one moment. It never changes, is cheap to copy, and may be shared between threads.
class host_snapshot {
 public:
  host_snapshot() : host_snapshot{host_list{}} {}
  explicit host_snapshot(host_list hosts) {
    auto made = std::make_shared<contents>();
    for (const auto& [name, slots] : hosts) made->slots_by_name.emplace(name, slots);
    made->slots = static_cast<int>(total_slots(hosts));
    made->hosts = std::move(hosts);
    contents_ = std::move(made);
  }

  /// Oldest first.
  const host_list& hosts() const { return contents_->hosts; }
  int slots() const { return contents_->slots; }

  bool contains(const std::string& name) const { return contents_->slots_by_name.contains(name); }

  /// 0 for a host that is absent or barred.
  int slots_of(const std::string& name) const { return contains(name) ? contents_->slots_by_name.at(name) : 0; }

 private:
  struct contents {
    host_list hosts;
    std::unordered_map<std::string, int> slots_by_name;
    int slots = 0;
  };

  std::shared_ptr<const contents> contents_;
};

}  // namespace gangway
