#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/group/detail/api/bootstrap.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::shared_ptr<session> formation::open_session(any_transport transport, const membership& self) {
  if (self.rank < 0 || self.rank >= self.size) {
    fail(errc::invalid_argument, "a group of {} has no rank {}", self.size, self.rank);
  }
  return std::make_shared<session>(open_carrier(transport, self), self);
}

GANGWAY_INLINE void formation::revoke(const error& cause) {
  with_engine([&](engine& ours) { ours.revoke(cause); });
}

GANGWAY_INLINE std::string formation::key_of(int rank) const {
  return fmt::format("gangway/{}/{}/member/{}", self_.job, self_.generation, rank);
}

GANGWAY_INLINE std::unique_ptr<communicator> formation::meet_everyone(const std::string& address) {
  std::string listings =
      wire_writer{}.put(self_.rank).put(::getpid()).put(host_name(self_)).put(locality(self_)).put(address).bytes();
  roster unknown(self_.size);
  for (int rank = 0; rank < self_.size; ++rank) unknown[rank].world_rank = rank;
  const layout by_rank{0, std::move(unknown), self_.rank};

  operation call;
  call.about.call.kind = call_kind::join;
  call.timeout = until_.remaining();
  session_->driver->run(
      call, [&](exchange& post, operation& joining) { return share_listings({post, joining, by_rank}, listings); });
  if (call.failure) throw error{*call.failure};
  auto members = with_engine([&](engine& ours) { return introduce_all(ours, listings); });
  return std::make_unique<communicator>(session_, layout{0, std::move(members), self_.rank},
                                        self_.options.call_timeout);
}

GANGWAY_INLINE void formation::send_text(const team& crew, int to, const std::string& text) {
  crew.send(to, crew.scratch_copy(object_bytes(text.size())));
  crew.send(to, bytes_of(text));
}

GANGWAY_INLINE roster formation::introduce_all(engine& ours, std::string_view listings) const {
  roster members(self_.size);
  std::vector<std::string_view> localities(self_.size);
  for (wire_reader in{listings}; !in.empty();) {
    const int rank = in.take<int>();
    member& next = members.at(rank);
    next = {.world_rank = rank, .pid = in.take<int>()};
    next.host = in.take_text();
    localities[rank] = in.take_text();
    ours.links().introduce(rank, std::string{in.take_text()}, fmt::format("pid {} on {}", next.pid, next.host));
  }
  std::map<std::string_view, int> hosts;
  for (member& each : members) {
    each.host_index = hosts.try_emplace(localities[each.world_rank], static_cast<int>(hosts.size())).first->second;
  }
  // The ring keeps the group connected when a member in the middle of the tree is lost.
  if (!ours.failure()) {
    ours.links().open((self_.rank + 1) % self_.size);
    ours.links().open((self_.rank + self_.size - 1) % self_.size);
  }
  return members;
}

}  // namespace gangway::detail
