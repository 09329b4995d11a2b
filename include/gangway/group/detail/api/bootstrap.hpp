#pragma once

#include <map>
#include <stop_token>
#include <tuple>

#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/serialize/message_format.hpp>
#include <gangway/group/any_transport.hpp>
#include <gangway/group/detail/api/communicator.hpp>
#include <gangway/group/detail/api/locality.hpp>
#include <gangway/group/detail/api/store_interface.hpp>

namespace gangway::detail {

/// Joins one member to its group. The members form a tree: each reads its parent's address from the store, and then all
/// addresses are gathered up the tree and broadcast down it. The store thus serves only a few requests per member,
/// whatever the group's size, and is not needed afterwards.
class bootstrap {
 public:
  bootstrap(any_transport transport, const membership& self) : self_{self}, session_{open_session(transport, self)} {}

  std::unique_ptr<communicator> join(store_interface& store) {
    const std::stop_callback cancellation{self_.cancel,
                                          [this] { revoke({errc::revoked, "joining the group was cancelled"}); }};
    const std::string address = with_engine([](engine& ours) { return ours.transport().address(); });
    try {
      const std::string entry = serialize(store_entry{self_.size, address});
      holds_key_ = store.claim(key_of(self_.rank), entry) == entry;
      if (!holds_key_) fail(errc::mismatch, "two members have joined as rank {}", self_.rank);
      if (self_.rank > 0) find_parent(store);
      auto formed = connect_group(address);
      erase_key(store);
      return formed;
    } catch (const error& cause) {
      revoke(cause);
      erase_key(store);
      throw *with_engine([](engine& ours) { return ours.failure(); });
    }
  }

 private:
  static constexpr int fan_out = 4;

  /// What a member publishes in the store, for its children.
  struct store_entry {
    int group_size = 0;
    std::string address;

    auto fields() { return std::tie(group_size, address); }
  };

  /// What every member learns about each of the others. They travel concatenated.
  struct peer_info {
    int rank = 0;
    int pid = 0;
    std::string host, locality, address;

    auto fields() { return std::tie(rank, pid, host, locality, address); }
  };

  static std::shared_ptr<group_session> open_session(any_transport transport, const membership& self) {
    if (self.rank < 0 || self.rank >= self.size) {
      fail(errc::invalid_argument, "a group of {} has no rank {}", self.size, self.rank);
    }
    return std::make_shared<group_session>(open_transport(transport, self), self);
  }

  template <class Action>
  std::invoke_result_t<Action, engine&> with_engine(Action&& action) {
    return session_->waiter->with_engine(action);
  }
  void revoke(const error& cause) {
    with_engine([&](engine& ours) { ours.revoke(cause); });
  }

  static int parent_of(int rank) { return (rank - 1) / fan_out; }
  std::string key_of(int rank) const {
    return fmt::format("gangway/{}/{}/member/{}", self_.job, self_.generation, rank);
  }

  void find_parent(store_interface& store) {
    const int parent = parent_of(self_.rank);
    std::optional<std::string> entry;
    // A wait in the store cannot be interrupted, so wait in slices, with backoff, and check for failure between them.
    for (duration slice = std::chrono::milliseconds{2}; !entry; slice = std::min(slice + slice / 4, max_wait_slice)) {
      entry = store.get(key_of(parent), std::min<deadline>(until_, slice));
      if (auto failure = with_engine([](engine& ours) { return ours.failure(); })) throw error{*failure};
      if (!entry && until_.passed()) {
        throw error{
            errc::timed_out,
            fmt::format("rank {} has not joined within {:.3g} s", parent, in_seconds(self_.options.join_timeout)),
            parent};
      }
    }
    const auto theirs = deserialize<store_entry>(*entry);
    if (theirs.group_size != self_.size) {
      fail(errc::mismatch, "rank {} expects a group of {} members, but rank {} expects {}", self_.rank, self_.size,
           parent, theirs.group_size);
    }
    with_engine([&](engine& ours) { ours.peers().set_address(parent, theirs.address, ""); });
  }

  void erase_key(store_interface& store) {
    try {
      if (holds_key_) store.erase(key_of(self_.rank));
    } catch (const error&) {  // Ignored: if the store is gone, so is the key.
    }
  }

  std::unique_ptr<communicator> connect_group(const std::string& address) {
    std::string peer_infos = serialize(peer_info{self_.rank, ::getpid(), host_name(self_), locality(self_), address});
    roster unknown(self_.size);
    for (int rank = 0; rank < self_.size; ++rank) unknown[rank].world_rank = rank;
    const topology by_rank{0, std::move(unknown), self_.rank};

    operation call;
    call.envelope.signature.kind = call_kind::join;
    call.timeout = until_.remaining();
    session_->waiter->run(call, [&](matcher& messages, operation& joining) {
      return exchange_peer_infos({messages, joining, by_rank}, peer_infos);
    });
    if (call.failure) throw error{*call.failure};
    auto members = with_engine([&](engine& ours) { return register_peers(ours, peer_infos); });
    return std::make_unique<communicator>(session_, topology{0, std::move(members), self_.rank},
                                          self_.options.call_timeout);
  }

  static void send_text(const collective_context& ctx, int to, const std::string& text) {
    ctx.send(to, ctx.scratch_copy(object_bytes(text.size())));
    ctx.send(to, bytes_of(text));
  }

  static task append_text(collective_context ctx, int from, std::string& text) {
    const auto size = ctx.scratch_counts(1);
    ctx.receive(from, std::as_writable_bytes(size));
    co_await ctx.wait_all();
    text.resize(text.size() + size[0]);
    ctx.receive(from, std::as_writable_bytes(std::span{text}.last(size[0])));
    co_await ctx.wait_all();
  }

  static task exchange_peer_infos(collective_context ctx, std::string& peer_infos) {
    const int first_child = ctx.me() * fan_out + 1;
    const int last_child = std::min(first_child + fan_out, ctx.size());
    for (int child = first_child; child < last_child; ++child) co_await append_text(ctx, child, peer_infos);
    if (ctx.me() > 0) {
      send_text(ctx, parent_of(ctx.me()), peer_infos);
      co_await ctx.wait_all();
      peer_infos.clear();
      co_await append_text(ctx, parent_of(ctx.me()), peer_infos);
    }
    for (int child = first_child; child < last_child; ++child) send_text(ctx, child, peer_infos);
    co_await ctx.wait_all();
  }

  roster register_peers(engine& ours, std::string_view peer_infos) const {
    roster members(self_.size);
    std::vector<std::string> localities(self_.size);
    for (wire_reader in{peer_infos}; !in.empty();) {
      peer_info next;
      codec<message_format>::read(in, next);
      members.at(next.rank) = {.world_rank = next.rank, .host = next.host, .pid = next.pid};
      localities[next.rank] = std::move(next.locality);
      ours.peers().set_address(next.rank, std::move(next.address), fmt::format("pid {} on {}", next.pid, next.host));
    }
    std::map<std::string_view, int> hosts;
    for (member& each : members) {
      each.host_index = hosts.try_emplace(localities[each.world_rank], static_cast<int>(hosts.size())).first->second;
    }
    // Also connect in a ring, which keeps the group connected if an inner member of the tree is lost.
    if (!ours.failure()) {
      ours.peers().open((self_.rank + 1) % self_.size);
      ours.peers().open((self_.rank + self_.size - 1) % self_.size);
    }
    return members;
  }

  static constexpr duration max_wait_slice = std::chrono::milliseconds{200};

  const membership& self_;
  std::shared_ptr<group_session> session_;
  deadline until_{self_.options.join_timeout};
  bool holds_key_ = false;
};

}  // namespace gangway::detail
