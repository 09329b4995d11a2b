#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/ledger/ledger_machine.hpp>
#include <gangway/placement/node.hpp>
#include <gangway/placement/placement_group.hpp>
#include <gangway/placement/request.hpp>
#include <gangway/placement/slice_request.hpp>

namespace gangway {

/// Reserves groups of bundles on nodes, with no job around it. Every call is safe from any thread, and has placed all
/// that can be placed when it returns. Destroying it removes its groups.
class ledger {
 public:
  ledger() = default;
  ledger(const ledger&) = delete;
  ledger& operator=(const ledger&) = delete;
  ~ledger();

  void add_node(node host);

  /// Groups with a bundle there are placed again. Throws `errc::out_of_range` if there is no such node.
  void remove_node(const std::string& name);

  /// What no group holds of a node.
  resource_map available(const std::string& name) const;

  /// A group that does not fit waits. Throws `errc::invalid_argument` for nonsense, and for a name in use.
  placement_handle create(const placement_request& request);
  placement_handle create_slices(const slice_request& request);

  /// Throws `errc::out_of_range` if no group has that name.
  placement_group find(const std::string& name) const;

 private:
  using book = detail::placing::book;
  using reservation = detail::placing::reservation;
  using group_status_tracker = detail::placing::group_status_tracker;

  struct state {
    std::mutex mutex;
    book groups;
    std::map<detail::placing::group_id, std::shared_ptr<group_status_tracker>> news;

    template <class Change>
    void change(Change&& apply) {
      const std::lock_guard lock{mutex};
      apply(groups);
      groups.settle();
      for (const auto id : groups.take_changes()) {
        const auto found = news.find(id);
        if (found == news.end()) continue;
        found->second->update(groups.status(id));
        if (groups.find(id) == nullptr) news.erase(found);
      }
    }
  };

  void require_node(const std::string& name) const;

  placement_group add(reservation group);

  std::shared_ptr<state> state_ = std::make_shared<state>();
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/ledger.ipp>
#endif
