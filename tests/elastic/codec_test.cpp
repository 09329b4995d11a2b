// Serializing control messages, and the checks on untrusted input.
#include <gangway/core/detail/serialize/message_format.hpp>
#include <gangway/elastic/detail/protocol/message_codec.hpp>

#include "support/catch.hpp"

namespace {

namespace control = gangway::detail::control;

TEST_CASE("a control message is refused if a flag in it is neither true nor false") {
  // In each of these the flag, or an optional's flag, is the last byte.
  const auto sent =
      GENERATE(as<control::message>{}, control::leaving{true}, control::stop_agent{1, true}, control::worker_hello{});
  std::string bytes = control::encode(sent);
  CHECK(control::encode(control::decode(bytes)) == bytes);
  bytes.back() = '\xff';
  const auto refusal = support::error_of([&] { return control::decode(bytes); });
  CHECK(refusal.code() == gangway::errc::protocol);
  CHECK_CONTAINS(refusal.what(), "holds 255 where a flag or variant index from 0 to 1 is expected");
}

TEST_CASE("a control message carries its fields, and none of the padding between them") {
  using namespace std::string_literals;
  CHECK(control::encode(control::stop_agent{7, true}).substr(1) == "\7\0\0\0\1"s);
}

struct sample {
  std::map<std::string, std::optional<int>> by_name;
  std::vector<std::variant<double, std::string>> mixed;
  std::vector<bool> flags;
  gangway::duration time{};
  auto fields() { return std::tie(by_name, mixed, flags, time); }
  bool operator==(const sample&) const = default;
};

TEST_CASE("a struct with a field list survives a round trip, and any shorter or longer input is refused") {
  using gangway::detail::deserialize;
  const sample sent{{{"a", 1}, {"b", std::nullopt}}, {0.5, "text"}, {true, false}, std::chrono::seconds{3}};
  const std::string bytes = gangway::detail::serialize(sent);
  CHECK((deserialize<sample>(bytes) == sent));
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    CHECK_CONTAINS(support::error_of([&] { return deserialize<sample>(bytes.substr(0, size)); }).what(), "truncated");
  }
  CHECK_CONTAINS(support::error_of([&] { return deserialize<sample>(bytes + "xy"); }).what(), "2 extra bytes");
}

TEST_CASE("a forged count or an unknown message kind is a protocol error") {
  std::string ports = control::encode(control::ports_found{});
  ports.replace(1, 8, 8, '\xff');
  const std::string unknown(1, static_cast<char>(std::variant_size_v<control::message>));
  for (const std::string& bytes : {ports, unknown}) {
    CHECK(support::error_of([&] { return control::decode(bytes); }).code() == gangway::errc::protocol);
  }
}

}  // namespace
