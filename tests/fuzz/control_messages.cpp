// Fuzzes the decoding of the control messages between the driver, its agents and the workers.
#include <gangway/elastic/detail/protocol/message_codec.hpp>

#include "target.hpp"

namespace {

using namespace gangway::detail::control;

void check(std::string_view input) {
  const auto again = fuzz::attempt([&] { return encode(decode(input)); }).value;
  if (!again) return;
  fuzz::require(again->size() <= input.size(), "a message holds no more than was sent");
  fuzz::require(encode(decode(*again)) == *again, "a message survives a round trip");
}

fuzz::texts seeds() {
  const wire_error loss{gangway::errc::peer_lost, "rank 1 was lost", 1};
  fuzz::texts all{encode(ready{3, loss, 2, true}), encode(ports_found{{80, 443}}),
                  encode(start_worker{1, "trainer", 0, rank_env{}, device_assignment{.visible = {{"GPU", {0, 1}}}}}),
                  encode(join_reply{{"::1"}, {"program", "folder", {"-n"}, {{"SET", "1"}, {"UNSET", std::nullopt}}}})};
  [&]<std::size_t... Kind>(std::index_sequence<Kind...>) {
    (all.push_back(encode(message{std::in_place_index<Kind>})), ...);
  }(std::make_index_sequence<std::variant_size_v<message>>{});
  return all;
}

const fuzz::target control_messages{"control_messages", check, seeds};

}  // namespace
