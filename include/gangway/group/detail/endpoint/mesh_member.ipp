#pragma once

#include <gangway/core/detail/private_access.hpp>
#include <gangway/group/detail/api/bootstrap.hpp>
#include <gangway/group/detail/endpoint/mesh_member.hpp>

namespace gangway::detail {

inline void erase_entries(store_interface& store, const std::string& job, const directory_epoch& epoch) {
  if (epoch.exchanged_in == 0) return;
  store.erase(epoch.exchanged_key(job));
  for (int index = 0; index < epoch.joiners; ++index) store.erase(epoch.key_of(job, epoch.first_joiner + index));
}

GANGWAY_INLINE void mesh_member::prepare(const mesh_plan& next, int rank) {
  numbers_ = next.numbers(numbers_);
  if (next.founded_in != founded_in_ || numbers_.at(rank) != number_) close();
  founded_in_ = next.founded_in;
  number_ = numbers_.at(rank);
}

GANGWAY_INLINE void mesh_member::close() {
  if (const auto last = std::exchange(endpoint_, nullptr)) last->outlives_group = false;
}

GANGWAY_INLINE std::vector<lost_peer> mesh_member::lost_peers() const {
  return endpoint_ ? endpoint_->lost() : std::vector<lost_peer>{};
}

GANGWAY_INLINE process_group mesh_member::join(const membership& self, const mesh_plan& plan, store_interface& store) {
  if (!endpoint_) open_endpoint(self);
  if (const auto thrown = std::exchange(endpoint_->unreported_error, nullptr)) std::rethrow_exception(thrown);
  endpoint_->region->generation = self.generation;
  if (plan.exchanges_in(self.generation)) return exchange_entries(self, plan, store);
  learn_newcomers(self, plan, store);
  roster members = endpoint_->directory().roster_of(numbers_);
  const auto session = std::make_shared<group_session>(endpoint_use{endpoint_, numbers_}, self);
  return private_access::make<process_group>(world_of(session, std::move(members), self, endpoint_->region));
}

GANGWAY_INLINE void mesh_member::open_endpoint(membership self) {
  self.rank = number_;
  self.generation = founded_in_;
  endpoint_ = std::make_shared<endpoint>(open_transport(transport_, self));
  endpoint_->outlives_group = true;
  endpoint_->region = std::make_shared<kept_region>();
}

GANGWAY_INLINE process_group mesh_member::exchange_entries(const membership& self, const mesh_plan& plan,
                                                           store_interface& store) {
  if (self.rank == 0) erase_entries(store, self.job, plan.obsolete);
  bootstrap forming{{endpoint_, numbers_}, self};
  auto formed = private_access::make<process_group>(forming.join(store));
  if (self.rank == 0) store.set(plan.directory.exchanged_key(self.job), forming.entries());
  return formed;
}

GANGWAY_INLINE void mesh_member::learn_newcomers(const membership& self, const mesh_plan& plan,
                                                 store_interface& store) {
  member_directory& directory = endpoint_->directory();
  const auto key_of = [&](int number) { return plan.directory.key_of(self.job, number); };
  if (!directory.knows(number_)) {
    const std::string own = own_directory_entry(self, number_, endpoint_->transport().address());
    store.set(key_of(number_), own);
    directory.add(own);
  }
  const deadline until{self.options.join_timeout};
  directory.learn(numbers_, [&](int rank) {
    return await_member(store, key_of(numbers_[rank]), rank, self, until, [&] {
      if (self.cancel.stop_requested()) throw joining_cancelled();
    });
  });
}

}  // namespace gangway::detail
