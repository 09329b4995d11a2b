// The store server's parsing of one client's requests, while another client waits at a barrier.
#include <array>

#include <gangway/store/detail/request_handler.hpp>

#include "target.hpp"

namespace {

using namespace gangway::detail;
using op = store_protocol::op;

template <class... Fields>
std::string request(const Fields&... fields) {
  wire_writer out;
  (out.put(fields), ...);
  return out.bytes();
}

struct transcript {
  std::array<std::string, 2> replies;
  fuzz::outcome<std::string> unserved;

  bool operator==(const transcript&) const = default;
};

transcript serve_in_steps(std::string_view stream, std::size_t step) {
  transcript result;
  store_request_handler handler;
  store_request_handler::client sender{.reply = [&](std::string_view bytes) { result.replies[0] += bytes; }};
  store_request_handler::client waiter{.reply = [&](std::string_view bytes) { result.replies[1] += bytes; }};
  handler.serve(waiter, request(op::validate, store_protocol::magic, op::barrier, "b", std::int64_t{2}));
  result.unserved = fuzz::attempt([&] {
    std::string input;
    for (std::size_t at = 0; at < stream.size(); at += step) {
      input += stream.substr(at, step);
      input.erase(0, handler.serve(sender, input));
    }
    return input;
  });
  handler.disconnect(sender);
  fuzz::require(result.replies[1].size() <= 1, "a wait is answered at most once");

  const std::string before_disconnect = result.replies[0];
  handler.serve(waiter, request(op::set, "a", "9", op::set, "b", "9", op::get, "a"));
  fuzz::require(result.replies[1].ends_with(request("9")), "the store still serves the others");
  fuzz::require(result.replies[0] == before_disconnect, "a disconnected client gets no more replies");
  return result;
}

void check(std::string_view input) {
  const std::size_t step = fuzz::take_choice(input) + 1;
  fuzz::require(serve_in_steps(input, step) == serve_in_steps(input, input.size()),
                "replies do not depend on how the requests' bytes arrive");
}

fuzz::texts seeds() {
  constexpr std::uint64_t one = 1, two = 2;
  fuzz::texts all{request(op::set, "a", "7", op::add, "a", one, op::append, "a", "x", op::get, "a", op::erase, "a"),
                  request(op::compare_set, "a", "", "new", op::check, two, "a", "c", op::count_keys, op::list_keys),
                  request(op::wait, one, "a", op::cancel_wait, op::barrier, "b", two, op::ping, std::uint32_t{5}),
                  request(op::multi_set, two, "a", "1", "b", "2", op::multi_get, two, "a", "b"),
                  request(op::queue_push, "q", "item", op::queue_length, "q", op::queue_pop, "q")};
  for (std::string& each : all) each.insert(0, request('\x02', op::validate, store_protocol::magic));
  return all;
}

const fuzz::target store_requests{"store_requests", check, seeds};

}  // namespace
