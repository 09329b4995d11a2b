#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/group/any_transport.hpp>
#include <gangway/group/detail/api/store_interface.hpp>
#include <gangway/group/detail/endpoint/mesh_plan.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway::detail {

class endpoint;

/// Forms an elastic worker's groups, one after another, on an endpoint that it keeps.
///
/// In the first generation all members exchange their addresses, and rank 0 leaves them in the store for members that
/// join later. Each of those adds its own. So a generation with no newcomer forms without any message.
class mesh_member {
 public:
  explicit mesh_member(any_transport transport) : transport_{transport} {}

  /// Call it once for each plan, before the last group ends, which must be before `join`.
  void prepare(const mesh_plan& next, int rank);

  /// Throws what the transport has thrown since the last group failed. Other members would get the blame for it.
  process_group join(const membership& self, const mesh_plan& plan, store_interface& store);

  /// Makes the current group close the connections when it ends.
  void close();

  /// The peers that this member can no longer reach.
  std::vector<lost_peer> lost_peers() const;

 private:
  process_group exchange_entries(const membership& self, const mesh_plan& plan, store_interface& store);
  void open_endpoint(membership self);
  void learn_newcomers(const membership& self, const mesh_plan& plan, store_interface& store);

  any_transport transport_;
  std::shared_ptr<endpoint> endpoint_;
  std::uint64_t founded_in_ = 0;
  std::vector<int> numbers_;  ///< By rank.
  int number_ = 0;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/detail/endpoint/mesh_member.ipp>
#endif
