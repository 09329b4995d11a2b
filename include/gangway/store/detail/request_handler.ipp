#pragma once

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/store/detail/request_handler.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::size_t store_request_handler::serve(client& from, std::string_view input) {
  std::string_view rest = input;
  while (!rest.empty()) {
    request_reader request{rest};
    serve_one(from, request);
    if (!request.complete()) break;
    rest = request.rest();
  }
  return input.size() - rest.size();
}

GANGWAY_INLINE void store_request_handler::disconnect(client& closed) {
  end_wait(closed);
  std::erase_if(transient_owners_, [&](const auto& entry) {
    if (entry.second == &closed) table_.erase(entry.first);
    return entry.second == &closed;
  });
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
    return;
  }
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
    return send_reply(from, std::int64_t{table_.erase(key)});
  }
  const auto queue = queues_.find(key);
  send_reply(from, std::uint64_t{queue == queues_.end() ? 0 : queue->second.size()});
  if (code == op::queue_length || queue == queues_.end()) return;
  send_reply(from, queue->second.front());
  queue->second.pop_front();
  if (queue->second.empty()) queues_.erase(queue);
}

GANGWAY_INLINE void store_request_handler::read_many(client& from, request_reader& request) const {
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

GANGWAY_INLINE void store_request_handler::list(client& from, op code) const {
  send_reply(from, std::uint64_t{table_.entries().size()});
  if (code == op::count_keys) return;
  for (const auto& entry : table_.entries()) send_reply(from, entry.first);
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

GANGWAY_INLINE void store_request_handler::on_key_written(const client& by, std::string_view key) {
  if (!exists(key)) return;
  if (!transient_prefix_.empty() && key.starts_with(transient_prefix_)) transient_owners_.emplace(key, &by);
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
    if (waiter.awaited.empty()) waiter.reply(wire_writer{}.put(store_protocol::keys_present).bytes());
  }
}

}  // namespace gangway::detail
