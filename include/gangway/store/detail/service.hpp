#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/store/detail/request_reader.hpp>

namespace gangway::detail {

/// The store's server with no sockets: bytes in, replies out.
class store_service {
 public:
  /// One connection. It must be passed to `part_with` before it goes.
  struct client {
    std::function<void(std::string_view)> reply;
    std::size_t unsent = 0;  ///< The bytes that `reply` holds back.
    bool validated = false;
    std::set<std::string, std::less<>> awaited;
    std::optional<std::int64_t> barrier_size;  ///< What the awaited key must count up to, at a barrier.
  };

  /// A key that starts with `transient_prefix`, unless that is empty, goes with the client that made it.
  explicit store_service(std::string transient_prefix = {}) : transient_prefix_{std::move(transient_prefix)} {}

  /// Serves the whole requests at the start of `input`, and says how many bytes they took. Throws on a bad one.
  std::size_t serve(client& from, std::string_view input);

  void part_with(client& gone);

 private:
  using op = store_protocol::op;

  void serve_one(client& from, request_reader& request);

  static void greet(client& from, op code, request_reader& request);

  void write(client& from, op code, request_reader& request);

  void write_many(client& from, request_reader& request);

  void count(client& from, op code, request_reader& request);

  void serve_key(client& from, op code, request_reader& request);

  void read_many(client& from, request_reader& request) const;

  void look_for(client& from, op code, request_reader& request);

  void list(client& from, op code) const;

  bool exists(std::string_view key) const { return table_.contains(key) || queues_.contains(key); }

  void await(client& waiter, const std::vector<std::string_view>& keys);

  void end_wait(client& waiter);

  void note_written(const client& by, std::string_view key);

  void wake_waiters(const std::string& key);

  template <class T>
  static void answer(client& to, const T& value) {
    if (to.unsent > store_protocol::most_unsent_bytes) fail(errc::protocol, "a store client does not read its replies");
    to.reply(wire_writer{}.put(value).bytes());
  }

  std::string transient_prefix_;
  store_table table_;
  std::map<std::string, const client*> makers_;                         ///< Of the transient keys.
  std::map<std::string, std::deque<std::string>, std::less<>> queues_;  ///< None is empty.
  std::set<std::pair<std::string, client*>> waiters_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/detail/service.ipp>
#endif
