#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include <gangway/core/detail/wire.hpp>
#include <gangway/store/detail/protocol.hpp>
#include <gangway/store/detail/table.hpp>

namespace gangway::detail {

/// Reads a request that may not have arrived whole. Past its end, fields are empty and `whole()` is false.
class request_reader {
 public:
  explicit request_reader(std::string_view bytes) : rest_{bytes} {}

  template <class T>
  T number() {
    const auto bytes = take(sizeof(T));
    return whole_ ? wire_reader{bytes}.take<T>() : T{};
  }
  std::string_view key() { return take(length(longest_store_key)); }
  std::string_view value() { return take(length(longest_store_value)); }
  std::vector<std::string_view> keys() {
    std::vector<std::string_view> all;
    for (auto left = length(store_protocol::most_keys); left > 0 && whole_; --left) all.push_back(key());
    return all;
  }

  bool whole() const { return whole_; }
  std::string_view rest() const { return rest_; }

 private:
  std::uint64_t length(std::uint64_t limit) {
    const auto declared = number<std::uint64_t>();
    if (declared > limit) fail(errc::protocol, "a store request declares {} where {} is the limit", declared, limit);
    return declared;
  }

  std::string_view take(std::size_t count) {
    whole_ = whole_ && count <= rest_.size();
    if (!whole_) return {};
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  std::string_view rest_;
  bool whole_ = true;
};

/// The store's server with no sockets: bytes in, replies out.
class store_service {
 public:
  /// One connection. It must be passed to `forget` before it goes.
  struct client {
    std::function<void(std::string_view)> reply;
    bool validated = false;
    std::set<std::string, std::less<>> awaited;
  };

  /// Serves the whole requests at the start of `input`, and says how many bytes they took. Throws on a bad one.
  std::size_t serve(client& from, std::string_view input) {
    std::string_view rest = input;
    while (!rest.empty()) {
      request_reader request{rest};
      serve_one(from, request);
      if (!request.whole()) break;
      rest = request.rest();
    }
    return input.size() - rest.size();
  }

  void forget(client& gone) {
    for (const auto& key : std::exchange(gone.awaited, {})) waiters_.erase({key, &gone});
  }

 private:
  using op = store_protocol::op;

  void serve_one(client& from, request_reader& request) {
    const auto code = request.number<op>();
    if (from.validated == (code == op::validate)) fail(errc::protocol, "a store connection validates first, and once");
    switch (code) {
      case op::validate:
      case op::ping:
        return greet(from, code, request);
      case op::set:
      case op::compare_set:
      case op::add:
        return write(from, code, request);
      case op::get:
      case op::erase:
        return serve_key(from, code, request);
      case op::check:
      case op::wait:
        return look_for(from, code, request);
      case op::cancel_wait:
        forget(from);
        return answer(from, store_protocol::wait_cancelled);
    }
    fail(errc::protocol, "unknown store request {}", static_cast<int>(code));
  }

  static void greet(client& from, op code, request_reader& request) {
    const auto number = request.number<std::uint32_t>();
    if (!request.whole()) return;
    if (code == op::ping) return answer(from, number);
    if (number != store_protocol::magic) fail(errc::protocol, "not a store client");
    from.validated = true;
  }

  void write(client& from, op code, request_reader& request) {
    const auto key = request.key();
    const auto amount = code == op::add ? request.number<std::int64_t>() : 0;
    const auto expected = code == op::compare_set ? request.value() : "";
    const auto value = code != op::add ? request.value() : "";
    if (!request.whole()) return;
    if (code == op::set) table_.set(key, value);
    if (code == op::add) answer(from, table_.add(key, amount));
    if (code == op::compare_set) answer(from, table_.compare_set(key, expected, value));
    if (table_.contains(key)) wake_waiters(std::string{key});
  }

  void serve_key(client& from, op code, request_reader& request) {
    const auto key = request.key();
    if (!request.whole()) return;
    if (code == op::get) return answer(from, table_.find(key).value_or(""));
    answer(from, std::int64_t{table_.erase(key)});
  }

  void look_for(client& from, op code, request_reader& request) {
    auto missing = request.keys();
    if (!request.whole()) return;
    std::erase_if(missing, [&](std::string_view key) { return table_.contains(key); });
    if (missing.empty()) return answer(from, store_protocol::keys_present);
    if (code == op::check) return answer(from, store_protocol::keys_missing);
    for (const auto key : missing) {
      from.awaited.emplace(key);
      waiters_.emplace(key, &from);
    }
  }

  void wake_waiters(const std::string& key) {
    auto next = waiters_.lower_bound({key, nullptr});
    for (; next != waiters_.end() && next->first == key; next = waiters_.erase(next)) {
      client& waiter = *next->second;
      waiter.awaited.erase(key);
      if (waiter.awaited.empty()) answer(waiter, store_protocol::keys_present);
    }
  }

  template <class T>
  static void answer(client& to, const T& value) {
    to.reply(wire_writer{}.put(value).bytes());
  }

  store_table table_;
  std::set<std::pair<std::string, client*>> waiters_;
};

}  // namespace gangway::detail
