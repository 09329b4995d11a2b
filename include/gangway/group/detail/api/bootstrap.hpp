#pragma once

#include <functional>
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

inline error joining_cancelled() { return {errc::revoked, "joining the group was cancelled"}; }

inline std::string own_directory_entry(const membership& self, int number, std::string address) {
  return serialize(directory_entry{number, self.id.value_or(self.rank), ::getpid(), host_name(self), locality(self),
                                   std::move(address)});
}

/// Waits for the key that `rank` sets as it joins. A wait in the store cannot be interrupted, so this waits in slices,
/// with backoff, and calls `throw_if_failed` between them.
inline std::string await_member(store_interface& store, const std::string& key, int rank, const membership& self,
                                deadline until, const std::function<void()>& throw_if_failed) {
  constexpr duration longest_slice = std::chrono::milliseconds{200};
  for (duration slice = std::chrono::milliseconds{2};; slice = std::min(slice + slice / 4, longest_slice)) {
    auto entry = store.get(key, std::min<deadline>(until, slice));
    throw_if_failed();
    if (entry) return *std::move(entry);
    if (!until.passed()) continue;
    throw error{errc::timed_out,
                fmt::format("rank {} has not joined within {:.3g} s", rank, in_seconds(self.options.join_timeout)),
                rank};
  }
}

/// The group of all members of a session.
inline std::unique_ptr<communicator> world_of(const std::shared_ptr<group_session>& session, roster members,
                                              const membership& self, const std::shared_ptr<kept_region>& kept) {
  topology world{0, std::move(members), self.rank};
  if (world.region) world.region->keep_in(kept);
  if (!world.region && kept) kept->memory = nullptr;
  return std::make_unique<communicator>(session, std::move(world), self.options.call_timeout);
}

/// Joins one member to a group whose members may know nothing of each other. They
/// form a tree: each reads its parent's address from the store, and then all addresses are gathered up the tree and
/// broadcast down it. The store thus serves only a few requests per member, whatever the group's size.
class bootstrap {
 public:
  bootstrap(const endpoint_use& use, const membership& self)
      : self_{self},
        numbers_{use.numbers},
        kept_region_{use.endpoint->region},
        session_{std::make_shared<group_session>(use, self)} {}

  /// The directory entries of all members, once they have joined.
  const std::string& entries() const { return entries_; }

  std::unique_ptr<communicator> join(store_interface& store) {
    const std::stop_callback cancellation{self_.cancel, [this] { revoke(joining_cancelled()); }};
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
    const auto theirs = deserialize<store_entry>(await_member(store, key_of(parent), parent, self_, until_, [&] {
      if (auto failure = with_engine([](engine& ours) { return ours.failure(); })) throw error{*failure};
    }));
    if (theirs.group_size != self_.size) {
      fail(errc::mismatch, "rank {} expects a group of {} members, but rank {} expects {}", self_.rank, self_.size,
           parent, theirs.group_size);
    }
    with_engine([&](engine& ours) { ours.peers().endpoint().directory().expect(numbers_[parent], theirs.address); });
  }

  void erase_key(store_interface& store) {
    try {
      if (holds_key_) store.erase(key_of(self_.rank));
    } catch (const error&) {  // Ignored: if the store is gone, so is the key.
    }
  }

  std::unique_ptr<communicator> connect_group(const std::string& address) {
    entries_ = own_directory_entry(self_, numbers_[self_.rank], address);
    roster unknown(self_.size);
    for (int rank = 0; rank < self_.size; ++rank) unknown[rank].world_rank = rank;
    const topology by_rank{0, std::move(unknown), self_.rank};

    operation call;
    call.envelope.signature.kind = call_kind::join;
    call.timeout = until_.remaining();
    session_->waiter->run(call, [&](matcher& messages, operation& joining) {
      return exchange_entries({messages, joining, by_rank}, entries_);
    });
    if (call.failure) throw error{*call.failure};
    auto members = with_engine([&](engine& ours) {
      member_directory& directory = ours.peers().endpoint().directory();
      directory.add(entries_);
      if (!ours.failure()) ours.peers().open_ring();
      return directory.roster_of(numbers_);
    });
    return world_of(session_, std::move(members), self_, kept_region_);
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

  static task exchange_entries(collective_context ctx, std::string& entries) {
    const int first_child = ctx.me() * fan_out + 1;
    const int last_child = std::min(first_child + fan_out, ctx.size());
    for (int child = first_child; child < last_child; ++child) co_await append_text(ctx, child, entries);
    if (ctx.me() > 0) {
      send_text(ctx, parent_of(ctx.me()), entries);
      co_await ctx.wait_all();
      entries.clear();
      co_await append_text(ctx, parent_of(ctx.me()), entries);
    }
    for (int child = first_child; child < last_child; ++child) send_text(ctx, child, entries);
    co_await ctx.wait_all();
  }

  const membership& self_;
  std::vector<int> numbers_;
  std::shared_ptr<kept_region> kept_region_;
  std::string entries_;
  std::shared_ptr<group_session> session_;
  deadline until_{self_.options.join_timeout};
  bool holds_key_ = false;
};

}  // namespace gangway::detail
