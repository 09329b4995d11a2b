// Fuzzes the frames that one member of a group reads from another.
#include <gangway/group/detail/endpoint/generation_filter.hpp>
#include <gangway/group/detail/failure/failure_detector.hpp>
#include <gangway/group/detail/failure/revocation.hpp>

#include "target.hpp"

namespace {

using namespace gangway::detail;
using fuzz::require;

std::string framed(frame head, std::string_view body) {
  head.length = static_cast<std::uint32_t>(body.size());
  return std::string{text_of(object_bytes(head))}.append(body);
}

struct arrivals {
  fuzz::texts frames;
  std::string data;
  int opened = 0;
  bool refused = false;

  bool operator==(const arrivals&) const = default;
};

/// The generation whose frames are wanted.
constexpr std::uint64_t wanted = 2;

/// A simple reference for the generation filter, which sees the whole stream at once.
arrivals cut_plainly(std::string_view stream) {
  arrivals found;
  std::optional<std::uint64_t> generation;
  while (stream.size() >= sizeof(frame) && generation <= wanted) {
    const auto head = wire_reader{stream}.take<frame>();
    const bool is_data = head.kind == frame_kind::data;
    found.refused = head.kind > frame_kind::leave_ack || head.length > (is_data ? max_data_size : eager_limit);
    if (head.kind == frame_kind::open) found.refused = head.length > 0 || head.value <= generation;
    if (found.refused) break;
    const auto body = stream.substr(sizeof head, head.length);
    stream.remove_prefix(sizeof head + body.size());
    if (head.kind == frame_kind::open) {
      generation = head.value;
      found.opened += generation == wanted ? 1 : 0;
    } else if (generation == wanted) {
      if (is_data) found.data += body;
      if (!is_data && body.size() == head.length) found.frames.push_back(framed(head, body));
    }
  }
  return found;
}

struct recorder {
  arrivals& found;

  void on_open() const { ++found.opened; }
  void on_frame(const frame& head, const_bytes body) const { found.frames.push_back(framed(head, text_of(body))); }
  void on_data(std::uint64_t /*transfer*/, const_bytes part) const { found.data += text_of(part); }
};

/// The reader is one generation behind for the first `early` bytes.
arrivals cut_in_steps(std::string_view stream, std::size_t step, std::size_t early) {
  arrivals found, earlier;
  const auto feed_all = [&] {
    generation_filter reader;
    reader.feed(bytes_of(stream.substr(0, early)), wanted - 1, recorder{earlier});
    reader.resume(wanted, recorder{found});
    for (std::size_t at = early; at < stream.size(); at += step) {
      reader.feed(bytes_of(stream.substr(at, step)), wanted, recorder{found});
    }
    return true;
  };
  found.refused = !fuzz::attempt(feed_all).value;
  return found;
}

template <class Decode>
void check_body(std::string_view body, Decode decode) {
  const auto again = fuzz::attempt([&] { return decode(bytes_of(body)).encode(); }).value;
  require(!again || decode(bytes_of(*again)).encode() == *again, "a body survives a round trip");
}

void check(std::string_view input) {
  const std::size_t step = fuzz::take_choice(input) + 1;
  const std::size_t early = std::size_t{4} * fuzz::take_choice(input);
  const arrivals expected = cut_plainly(input);
  require(cut_in_steps(input, step, early) == expected,
          "a generation's frames do not depend on how or when bytes arrive");
  for (const std::string_view each : expected.frames) {
    const auto head = wire_reader{each}.take<frame>();
    require(!describe(head.envelope.signature).empty(), "any call can be described");
    const auto body = each.substr(sizeof head);
    if (head.kind == frame_kind::revocation) check_body(body, revocation_notice::decode);
    if (head.kind == frame_kind::wait_reply) {
      check_body(body, [](const_bytes all) { return wait_report::decode(all, 4); });
    }
  }
}

fuzz::texts seeds() {
  const call_signature call{
      .kind = call_kind::reduce, .element = element_kind::floating, .element_size = 4, .count = 1};
  const revocation_notice loss{{gangway::errc::peer_lost, "rank 2 was lost", 2}, 1};
  const std::string stream = framed({.kind = frame_kind::eager, .envelope = {.signature = call}}, "four") +
                             framed({}, "") + framed({.kind = frame_kind::data, .value = 3}, "part of a transfer") +
                             framed({.kind = frame_kind::wait_reply}, wait_report{"barrier", {0, 3}}.encode()) +
                             framed({.kind = frame_kind::revocation}, loss.encode());
  const auto in = [&](std::uint64_t generation) {
    return framed({.kind = frame_kind::open, .value = generation}, "") + stream;
  };
  const std::string mixed = in(wanted - 1) + in(wanted) + in(wanted + 1);
  return {"\x06\x03" + in(wanted), "\x06\x20" + mixed, "\xff\x80" + mixed};
}

const fuzz::target frames{"frames", check, seeds};

}  // namespace
