#include <cstdint>
#include <utility>

#include <gangway/group/detail/p2p/frame_reader.hpp>

#include "caps.hpp"

TEST_CASE("a frame between members that declares too long a body is rejected from its header alone") {
  using gangway::detail::frame_kind;
  const auto feed_head = [](frame_kind kind, std::uint32_t length) {
    const gangway::detail::frame head{.kind = kind, .length = length};
    const auto ignore = [](const auto& /*which*/, auto /*body*/) {};
    auto input = gangway::detail::object_bytes(head);
    gangway::detail::frame_reader{}.feed(input, ignore, ignore);
  };
  const limits::capped cap{8 * limits::mebibyte};
  const auto limit = GENERATE(std::pair{frame_kind::eager, 64U << 10}, std::pair{frame_kind::data, 4U << 20});
  CHECK_NOTHROW(feed_head(limit.first, limit.second));
  for (const std::uint32_t length : {limit.second + 1, ~0U}) {
    CHECK(support::error_of([&] { feed_head(limit.first, length); }).code() == gangway::errc::protocol);
  }
}
