#pragma once

#include <gangway/core/detail/private_access.hpp>
#include <gangway/group/detail/api/bootstrap.hpp>
#include <gangway/group/detail/endpoint/mesh_member.hpp>

namespace gangway::detail {

// These keys are not under "gangway/", where a key ends with the connection of the member that set it.
inline std::string founders_key(const std::string& job, std::uint64_t mesh) {
  return fmt::format("gangway-mesh/{}/{}/founders", job, mesh);
}

inline std::string joiner_key(const std::string& job, std::uint64_t mesh, int index) {
  return fmt::format("gangway-mesh/{}/{}/joiner/{}", job, mesh, index);
}

GANGWAY_INLINE void mesh_member::prepare(const mesh_plan& next, int rank) {
  if (next.founded_in != founded_in_ || next.numbers().at(rank) != number_) close();
}

GANGWAY_INLINE void mesh_member::close() {
  if (const auto last = std::exchange(endpoint_, nullptr)) last->outlives_group = false;
}

GANGWAY_INLINE std::vector<int> mesh_member::lost_peers() const {
  return endpoint_ ? endpoint_->lost() : std::vector<int>{};
}

GANGWAY_INLINE process_group mesh_member::join(const membership& self, const mesh_plan& plan, store_interface& store) {
  const std::vector<int> numbers = plan.numbers();
  if (!endpoint_) {
    membership in_mesh = self;
    in_mesh.rank = number_ = numbers.at(self.rank);
    in_mesh.size = plan.founders + mesh_plan::max_joiners;
    in_mesh.generation = founded_in_ = plan.founded_in;
    endpoint_ = std::make_shared<endpoint>(open_transport(transport_, in_mesh), in_mesh.size);
  }
  if (self.generation == plan.founded_in) return found_mesh(self, plan, store);
  endpoint_->outlives_group = true;
  learn_newcomers(self, plan, store);
  roster members = endpoint_->directory().roster_of(numbers);
  const auto session = std::make_shared<group_session>(endpoint_use{endpoint_, numbers}, self);
  return private_access::make<process_group>(world_of(session, std::move(members), self));
}

GANGWAY_INLINE process_group mesh_member::found_mesh(const membership& self, const mesh_plan& plan,
                                                     store_interface& store) {
  if (self.rank == 0 && plan.previous != 0) {
    store.erase(founders_key(self.job, plan.previous));
    for (int index = 0; index < plan.previous_joiners; ++index) store.erase(joiner_key(self.job, plan.previous, index));
  }
  bootstrap forming{endpoint_, self};
  auto formed = private_access::make<process_group>(forming.join(store));
  if (self.rank == 0) store.set(founders_key(self.job, founded_in_), forming.entries());
  endpoint_->outlives_group = true;
  return formed;
}

GANGWAY_INLINE void mesh_member::learn_newcomers(const membership& self, const mesh_plan& plan,
                                                 store_interface& store) {
  member_directory& directory = endpoint_->directory();
  const auto key_of = [&](int number) {
    return number < plan.founders ? founders_key(self.job, founded_in_)
                                  : joiner_key(self.job, founded_in_, number - plan.founders);
  };
  if (!directory.knows(number_)) {
    const std::string own = own_directory_entry(self, number_, endpoint_->transport().address());
    store.set(key_of(number_), own);
    directory.add(own);
  }
  const std::vector<int> numbers = plan.numbers();
  const deadline until{self.options.join_timeout};
  for (const int rank : directory.unknown_ranks(numbers)) {
    if (directory.knows(numbers[rank])) continue;
    directory.add(await_member(store, key_of(numbers[rank]), rank, self, until, [&] {
      if (self.cancel.stop_requested()) throw joining_cancelled();
    }));
  }
}

}  // namespace gangway::detail
