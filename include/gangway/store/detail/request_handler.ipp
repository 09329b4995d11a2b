#pragma once

#include <gangway/core/detail/serialize/message_format.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/store/detail/request_handler.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::size_t store_request_handler::serve(client& from, std::string_view input) {
  if (is_closed_) fail(errc::revoked, "another driver serves the store now");
  std::string_view rest = input;
  while (!rest.empty()) {
    request_reader request{rest};
    serve_one(from, request);
    if (!request.complete()) break;
    if (!from.receipt.empty() && is_write(static_cast<op>(rest.front()))) {
      table_.set(from.receipt_key, std::exchange(from.receipt, {}));
      on_key_changed(from, from.receipt_key);
    }
    rest = request.rest();
  }
  advance();
  return input.size() - rest.size();
}

GANGWAY_INLINE void store_request_handler::disconnect(client& closed) {
  end_wait(closed);
  std::erase_if(transient_owners_, [&](const auto& entry) {
    if (entry.second == &closed) table_.erase(entry.first);
    return entry.second == &closed;
  });
  holding_.erase(&closed);
  if (!replication_) return;
  if (!closed.receipt_key.empty() && table_.erase(closed.receipt_key)) on_key_changed(closed, closed.receipt_key);
  // The next tick acts on this. The server may be closing all of its connections, so nothing is sent from here.
  replication_->on_disconnected(&closed);
}

GANGWAY_INLINE void store_request_handler::start_mirroring(store_copy inherited, replication_options options) {
  table_ = std::move(inherited.table);
  replication_.emplace(table_, inherited.version, std::move(options), clock::now());
}

GANGWAY_INLINE void store_request_handler::on_floor_saved(store_version floor) {
  if (replication_) replication_->on_floor_saved(floor);
  advance();
}

GANGWAY_INLINE void store_request_handler::set_durably(const std::vector<std::pair<std::string, std::string>>& entries,
                                                       std::function<void()> on_durable) {
  if (!replication_) return;
  for (const auto& [key, value] : entries) {
    table_.set(key, value);
    replication_->on_changed(key);
  }
  on_durable_.emplace_back(replication_->head().serial, std::move(on_durable));
  advance();
}

GANGWAY_INLINE store_copy store_request_handler::take_copy() {
  for (const auto& [key, owner] : std::exchange(transient_owners_, {})) table_.erase(key);
  const store_version version = replication_.value().head();
  replication_.reset();
  on_durable_.clear();
  is_closed_ = true;
  return {std::exchange(table_, {}), version};
}

GANGWAY_INLINE void store_request_handler::advance() {
  if (!replication_) return;
  const std::uint64_t durable = replication_->advance(clock::now(), !holding_.empty() || !on_durable_.empty());
  std::erase_if(holding_, [&](client* each) {
    if (each->held_until == 0) each->held_until = replication_->head().serial;
    if (each->held_until > durable) return false;
    each->reply(std::exchange(each->held, {}));
    return true;
  });
  for (; !on_durable_.empty() && on_durable_.front().first <= durable; on_durable_.pop_front()) {
    on_durable_.front().second();
  }
}

GANGWAY_INLINE void store_request_handler::send_or_hold(client& to, std::string_view bytes) {
  if (!to.receipt.empty()) to.receipt += bytes;
  if (!replication_ || !to.needs_durable) return to.reply(bytes);
  to.held += bytes;
  to.held_until = 0;
  holding_.insert(&to);
}

GANGWAY_INLINE bool store_request_handler::is_write(op code) {
  return code == op::set || code == op::compare_set || code == op::append || code == op::multi_set || code == op::add ||
         code == op::barrier || code == op::erase || code == op::queue_push || code == op::queue_pop;
}

GANGWAY_INLINE void store_request_handler::serve_one(client& from, request_reader& request) {
  const auto code = request.number<op>();
  if (from.validated == (code == op::validate))
    fail(errc::protocol, "a store client must send validate first, and only once");
  if (is_write(code) && refused_writers_.contains(from.writer)) fail(errc::revoked, "a store client may not write");
  switch (code) {
    case op::validate:
    case op::ping:
      return validate_or_ping(from, code, request);
    case op::set:
    case op::compare_set:
    case op::append:
    case op::queue_push:
      return write(from, code, request);
    case op::multi_set:
      return write_many(from, request);
    case op::add:
    case op::barrier:
      return add_or_barrier(from, code, request);
    case op::get:
    case op::erase:
    case op::queue_pop:
    case op::queue_length:
      return serve_key(from, code, request);
    case op::multi_get:
      return read_many(from, request);
    case op::check:
    case op::wait:
      return check_or_wait(from, code, request);
    case op::count_keys:
    case op::list_keys:
      return list(from, code);
    case op::cancel_wait:
      end_wait(from);
      return send_reply(from, store_protocol::wait_cancelled);
    case op::ask_receipt:
    case op::mirror:
      if (!replication_) break;
      return code == op::mirror ? serve_mirror(from, request) : ask_receipt(from, request);
  }
  fail(errc::protocol, "unknown store request {}", static_cast<int>(code));
}

GANGWAY_INLINE void store_request_handler::validate_or_ping(client& from, op code, request_reader& request) {
  const auto number = request.number<std::uint32_t>();
  if (!request.complete()) return;
  if (code == op::ping) return send_reply(from, number);
  if (number != store_protocol::magic) fail(errc::protocol, "a store client sent the wrong magic number {:#x}", number);
  from.validated = true;
}

GANGWAY_INLINE void store_request_handler::write(client& from, op code, request_reader& request) {
  const auto key = request.key();
  const auto expected = code == op::compare_set ? request.value() : "";
  const auto value = request.value();
  if (!request.complete()) return;
  if (code == op::set && key == store_protocol::writer_key) {
    from.writer = value;
    from.needs_durable = true;
    return;
  }
  from.needs_durable |= !is_transient(key);
  if (code == op::set) table_.set(key, value);
  if (code == op::compare_set) send_reply(from, table_.compare_set(key, expected, value));
  if (code == op::append) table_.append(key, value);
  if (code == op::queue_push) queues_[std::string{key}].emplace_back(value);
  on_key_written(from, key);
}

GANGWAY_INLINE void store_request_handler::write_many(client& from, request_reader& request) {
  const auto entries = request.entries();
  if (!request.complete()) return;
  for (const auto& [key, value] : entries) {
    table_.set(key, value);
    on_key_written(from, key);
  }
}

GANGWAY_INLINE void store_request_handler::add_or_barrier(client& from, op code, request_reader& request) {
  const auto key = request.key();
  const auto number = request.number<std::int64_t>();
  if (!request.complete()) return;
  from.needs_durable |= !is_transient(key);
  const auto total = table_.add(key, code == op::add ? number : 1);
  if (code == op::add) {
    send_reply(from, total);
  } else {
    begin_wait(from, {key});
    from.barrier_size = number;
  }
  on_key_written(from, key);
}

GANGWAY_INLINE void store_request_handler::serve_key(client& from, op code, request_reader& request) {
  const auto key = request.key();
  if (!request.complete()) return;
  if (code == op::get) return send_reply(from, table_.find(key).value_or(""));
  if (code == op::erase) {
    transient_owners_.erase(std::string{key});
    const bool existed = table_.erase(key);
    if (existed) on_key_changed(from, key);
    return send_reply(from, std::int64_t{existed});
  }
  const auto queue = queues_.find(key);
  send_reply(from, std::uint64_t{queue == queues_.end() ? 0 : queue->second.size()});
  if (code == op::queue_length || queue == queues_.end()) return;
  send_reply(from, queue->second.front());
  queue->second.pop_front();
  if (queue->second.empty()) queues_.erase(queue);
}

GANGWAY_INLINE void store_request_handler::read_many(client& from, request_reader& request) {
  const auto keys = request.keys();
  if (!request.complete()) return;
  for (const auto key : keys) send_reply(from, table_.find(key).value_or(""));
}

GANGWAY_INLINE void store_request_handler::check_or_wait(client& from, op code, request_reader& request) {
  auto missing = request.keys();
  if (!request.complete()) return;
  std::erase_if(missing, [&](std::string_view key) { return exists(key); });
  if (missing.empty()) return send_reply(from, store_protocol::keys_present);
  if (code == op::check) return send_reply(from, store_protocol::keys_missing);
  begin_wait(from, missing);
}

GANGWAY_INLINE void store_request_handler::list(client& from, op code) {
  send_reply(from, std::uint64_t{table_.size()});
  if (code == op::count_keys) return;
  for (const std::string_view key : table_.keys()) send_reply(from, key);
}

GANGWAY_INLINE void store_request_handler::ask_receipt(client& from, request_reader& request) {
  const auto key = request.key();
  const auto serial = request.number<std::uint64_t>();
  if (!request.complete()) return;
  from.receipt_key = key;
  from.receipt = wire_writer{}.put(serial).bytes();
}

GANGWAY_INLINE void store_request_handler::serve_mirror(client& from, request_reader& request) {
  const auto has = request.number<store_version>();
  if (!request.complete()) return;
  replication_->on_request(
      &from, has, [&from](const store_changes& changes) { from.reply(wire_writer{}.put(serialize(changes)).bytes()); });
}

GANGWAY_INLINE void store_request_handler::begin_wait(client& waiter, const std::vector<std::string_view>& keys) {
  end_wait(waiter);
  for (const auto key : keys) {
    waiter.awaited.emplace(key);
    waiters_.emplace(key, &waiter);
  }
}

GANGWAY_INLINE void store_request_handler::end_wait(client& waiter) {
  for (const auto& key : std::exchange(waiter.awaited, {})) waiters_.erase({key, &waiter});
  waiter.barrier_size.reset();
}

GANGWAY_INLINE void store_request_handler::on_key_changed(client& by, std::string_view key) {
  if (!replication_ || is_transient(key)) return;
  by.needs_durable = true;
  replication_->on_changed(key);
}

GANGWAY_INLINE void store_request_handler::on_key_written(client& by, std::string_view key) {
  if (!exists(key)) return;
  if (is_transient(key)) transient_owners_.emplace(key, &by);
  on_key_changed(by, key);
  wake_waiters(std::string{key});
}

GANGWAY_INLINE void store_request_handler::wake_waiters(const std::string& key) {
  auto next = waiters_.lower_bound({key, nullptr});
  const auto total = next != waiters_.end() && next->first == key ? table_.number(key) : std::nullopt;
  while (next != waiters_.end() && next->first == key) {
    client& waiter = *next->second;
    if (total < waiter.barrier_size) {
      ++next;
      continue;
    }
    next = waiters_.erase(next);
    waiter.awaited.erase(key);
    if (waiter.awaited.empty()) send_or_hold(waiter, wire_writer{}.put(store_protocol::keys_present).bytes());
  }
}

}  // namespace gangway::detail
