#pragma once

#include <map>
#include <stop_token>

#include <gangway/group/any_transport.hpp>
#include <gangway/group/detail/api/communicator.hpp>
#include <gangway/group/detail/api/locality.hpp>
#include <gangway/group/detail/api/store_interface.hpp>

namespace gangway::detail {

/// Joins one member to its group. Members form a tree: each finds its parent's address in the store, and then all their
/// addresses go up the tree and come down again. So the store serves a few requests for each member whatever their
/// number, and is not needed afterwards.
class formation {
 public:
  formation(any_transport transport, const membership& self) : self_{self}, session_{open_session(transport, self)} {}

  std::unique_ptr<communicator> join(store_interface& store) {
    const std::stop_callback cancellation{self_.cancel, [this] { revoke({errc::revoked, "joining was cancelled"}); }};
    const std::string address = with_engine([](engine& ours) { return ours.transport().address(); });
    try {
      const std::string entry = wire_writer{}.put(self_.size).put(address).bytes();
      holds_key_ = store.claim(key_of(self_.rank), entry) == entry;
      if (!holds_key_) fail(errc::mismatch, "two members have joined as rank {}", self_.rank);
      if (self_.rank > 0) meet_parent(store);
      auto formed = meet_everyone(address);
      tidy(store);
      return formed;
    } catch (const error& cause) {
      revoke(cause);
      tidy(store);
      throw *with_engine([](engine& ours) { return ours.failure(); });
    }
  }

 private:
  static constexpr int fan_out = 4;

  static std::shared_ptr<session> open_session(any_transport transport, const membership& self) {
    if (self.rank < 0 || self.rank >= self.size) {
      fail(errc::invalid_argument, "a group of {} has no rank {}", self.size, self.rank);
    }
    return std::make_shared<session>(open_carrier(transport, self), self);
  }

  template <class Action>
  std::invoke_result_t<Action, engine&> with_engine(Action&& action) {
    return session_->driver->with_engine(action);
  }
  void revoke(const error& cause) {
    with_engine([&](engine& ours) { ours.revoke(cause); });
  }

  static int parent_of(int rank) { return (rank - 1) / fan_out; }
  std::string key_of(int rank) const {
    return fmt::format("gangway/{}/{}/member/{}", self_.job, self_.generation, rank);
  }

  void meet_parent(store_interface& store) {
    const int parent = parent_of(self_.rank);
    std::optional<std::string> entry;
    // A store's wait cannot be interrupted, so it is taken in slices that grow with the time already spent.
    for (duration slice = std::chrono::milliseconds{2}; !entry; slice = std::min(slice + slice / 4, longest_slice)) {
      entry = store.get(key_of(parent), std::min<deadline>(until_, slice));
      if (auto failure = with_engine([](engine& ours) { return ours.failure(); })) throw error{*failure};
      if (!entry && until_.passed()) {
        throw error{
            errc::timed_out,
            fmt::format("rank {} has not joined within {:.3g} s", parent, in_seconds(self_.options.join_timeout)),
            parent};
      }
    }
    wire_reader in{*entry};
    if (const int size = in.take<int>(); size != self_.size) {
      fail(errc::mismatch, "rank {} expects a group of {}, but rank {} one of {}", self_.rank, self_.size, parent,
           size);
    }
    with_engine([&](engine& ours) { ours.links().introduce(parent, std::string{in.take_text()}, ""); });
  }

  void tidy(store_interface& store) {
    try {
      if (holds_key_) store.erase(key_of(self_.rank));
    } catch (const error&) {  // Ignored: a store that is gone holds nothing to tidy.
    }
  }

  std::unique_ptr<communicator> meet_everyone(const std::string& address) {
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

  static void send_text(const team& crew, int to, const std::string& text) {
    crew.send(to, crew.scratch_copy(object_bytes(text.size())));
    crew.send(to, bytes_of(text));
  }

  static task append_text(team crew, int from, std::string& text) {
    const auto size = crew.scratch_counts(1);
    crew.receive(from, std::as_writable_bytes(size));
    co_await crew.settled();
    text.resize(text.size() + size[0]);
    crew.receive(from, std::as_writable_bytes(std::span{text}.last(size[0])));
    co_await crew.settled();
  }

  static task share_listings(team crew, std::string& listings) {
    const int first_child = crew.me() * fan_out + 1;
    const int last_child = std::min(first_child + fan_out, crew.size());
    for (int child = first_child; child < last_child; ++child) co_await append_text(crew, child, listings);
    if (crew.me() > 0) {
      send_text(crew, parent_of(crew.me()), listings);
      co_await crew.settled();
      listings.clear();
      co_await append_text(crew, parent_of(crew.me()), listings);
    }
    for (int child = first_child; child < last_child; ++child) send_text(crew, child, listings);
    co_await crew.settled();
  }

  roster introduce_all(engine& ours, std::string_view listings) const {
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

  static constexpr duration longest_slice = std::chrono::milliseconds{200};

  const membership& self_;
  std::shared_ptr<session> session_;
  deadline until_{self_.options.join_timeout};
  bool holds_key_ = false;
};

}  // namespace gangway::detail
