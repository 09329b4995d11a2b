#pragma once

#include <map>
#include <stop_token>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/group/any_transport.hpp>
#include <gangway/group/detail/api/communicator.hpp>

namespace gangway::detail {

/// Joins one member to its group. Members form a tree: each finds its parent's address in the store, and then all their
/// addresses go up the tree and come down again. So the store serves a few requests for each member whatever their
/// number, and is not needed afterwards.
class formation {
 public:
  formation(any_transport transport, const membership& self) : self_{self}, session_{open_session(transport, self)} {}

  template <class Store>
  std::unique_ptr<communicator> join(Store& store) {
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

  static std::shared_ptr<session> open_session(any_transport transport, const membership& self);

  template <class Action>
  std::invoke_result_t<Action, engine&> with_engine(Action&& action) {
    return session_->driver->with_engine(action);
  }
  void revoke(const error& cause);

  static int parent_of(int rank) { return (rank - 1) / fan_out; }
  std::string key_of(int rank) const;

  template <class Store>
  void meet_parent(Store& store) {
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

  template <class Store>
  void tidy(Store& store) {
    try {
      if (holds_key_) store.erase(key_of(self_.rank));
    } catch (const error&) {  // Ignored: a store that is gone holds nothing to tidy.
    }
  }

  std::unique_ptr<communicator> meet_everyone(const std::string& address);

  static void send_text(const team& crew, int to, const std::string& text);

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

  roster introduce_all(engine& ours, std::string_view listings) const;

  static constexpr duration longest_slice = std::chrono::milliseconds{200};

  const membership& self_;
  std::shared_ptr<session> session_;
  deadline until_{self_.options.join_timeout};
  bool holds_key_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/detail/api/bootstrap.ipp>
#endif
