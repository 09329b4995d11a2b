// Control messages as bytes.
#include <gangway/elastic/detail/protocol/codec.hpp>

#include "support/catch.hpp"

namespace {

namespace control = gangway::detail::control;

TEST_CASE("a control message is refused if a flag in it is neither true nor false") {
  // In each of these the flag, or the mark of an optional, is the last byte.
  const auto sent = GENERATE(as<control::message>{}, control::heartbeat{7, true}, control::leaving{true},
                             control::worker_paused{3, true}, control::stop_agent{1, true}, control::worker_hello{});
  std::string bytes = control::encode(sent);
  CHECK(control::encode(control::decode(bytes)) == bytes);
  bytes.back() = '\xff';
  const auto refusal = support::error_of([&] { return control::decode(bytes); });
  CHECK(refusal.code() == gangway::errc::protocol);
  CHECK_CONTAINS(refusal.what(), "255 in place of true or false");
}

TEST_CASE("a control message carries its fields, and none of the padding between them") {
  using namespace std::string_literals;
  CHECK(control::encode(control::heartbeat{7, true}) == "\0\7\0\0\0\0\0\0\0\1"s);
}

}  // namespace
