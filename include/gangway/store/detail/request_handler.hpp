#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/store/detail/replication.hpp>
#include <gangway/store/detail/request_reader.hpp>

namespace gangway::detail {

/// Executes store requests, without I/O: it takes request bytes and calls back with reply bytes.
class store_request_handler {
 public:
  /// One connection. It must be passed to `disconnect` before it is destroyed.
  struct client {
    std::function<void(std::string_view)> reply;
    std::size_t unsent = 0;  ///< Reply bytes that are queued and not yet sent.
    bool validated = false;
    std::string writer;  ///< What it has set `store_protocol::writer_key` to.
    std::set<std::string, std::less<>> awaited;
    std::optional<std::int64_t> barrier_size;  ///< At a barrier, the count that the awaited key must reach.

    // These are for a store that has mirrors.
    bool needs_durable = false;    ///< It uses mirrored keys, so its replies wait until what they show is durable.
    std::string held;              ///< Those replies.
    std::uint64_t held_until = 0;  ///< The change that they wait for, or 0 if that is not yet decided.
    std::string receipt_key;
    std::string receipt;  ///< For the write under way, if it has asked for one.
  };

  /// A key that starts with `transient_prefix`, unless that is empty, is deleted when its creator disconnects.
  explicit store_request_handler(std::string transient_prefix = {}) : transient_prefix_{std::move(transient_prefix)} {}

  /// Executes the complete requests at the start of `input`, and returns their size in bytes. Throws on a bad one.
  std::size_t serve(client& from, std::string_view input);

  void disconnect(client& closed);

  /// From now on, a write is a bad request if it comes from a client that has given this name, or gives it later.
  void refuse_writes(std::string writer) { refused_writers_.insert(std::move(writer)); }

  /// Starts from `inherited`, and mirrors every key that is not transient. Call it before any client connects.
  void start_mirroring(store_copy inherited, replication_options options);

  /// Call it often while mirroring.
  void tick() { advance(); }

  void on_floor_saved(store_version floor);

  /// Sets the keys in one step, and calls back once that is durable.
  void set_durably(const std::vector<std::pair<std::string, std::string>>& entries, std::function<void()> on_durable);

  /// Ends the mirroring, and gives up the contents. Later requests are refused.
  store_copy take_copy();

 private:
  using op = store_protocol::op;

  static bool is_write(op code);
  void serve_one(client& from, request_reader& request);

  void validate_or_ping(client& from, op code, request_reader& request);

  void write(client& from, op code, request_reader& request);

  void write_many(client& from, request_reader& request);

  void add_or_barrier(client& from, op code, request_reader& request);

  void serve_key(client& from, op code, request_reader& request);

  void read_many(client& from, request_reader& request);

  void check_or_wait(client& from, op code, request_reader& request);

  void list(client& from, op code);

  void ask_receipt(client& from, request_reader& request);

  void serve_mirror(client& from, request_reader& request);

  bool is_transient(std::string_view key) const {
    return !transient_prefix_.empty() && key.starts_with(transient_prefix_);
  }

  void on_key_changed(client& by, std::string_view key);

  /// Sends the mirrors what is new, and the replies that no longer need to wait.
  void advance();

  bool exists(std::string_view key) const { return table_.contains(key) || queues_.contains(key); }

  void begin_wait(client& waiter, const std::vector<std::string_view>& keys);

  void end_wait(client& waiter);

  void on_key_written(client& by, std::string_view key);

  void wake_waiters(const std::string& key);

  template <class T>
  void send_reply(client& to, const T& value) {
    if (to.unsent + to.held.size() > store_protocol::max_unsent_bytes) {
      fail(errc::protocol, "a store client does not read its replies");
    }
    send_or_hold(to, wire_writer{}.put(value).bytes());
  }

  void send_or_hold(client& to, std::string_view bytes);

  std::string transient_prefix_;
  std::set<std::string, std::less<>> refused_writers_;
  store_table table_;
  std::map<std::string, const client*> transient_owners_;
  std::map<std::string, std::deque<std::string>, std::less<>> queues_;  ///< Empty queues are removed.
  std::set<std::pair<std::string, client*>> waiters_;

  std::optional<store_replication> replication_;
  std::set<client*> holding_;
  std::deque<std::pair<std::uint64_t, std::function<void()>>> on_durable_;  ///< By the change that each waits for.
  bool is_closed_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/detail/request_handler.ipp>
#endif
