// What a state saves of each kind of type, and what its hash sees. Both compilers must give the bytes written here.
#include <bitset>
#include <chrono>
#include <complex>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <queue>
#include <random>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <variant>

#include <gangway/core/detail/sha256.hpp>

#include "saved_values.hpp"
#include "support/catch.hpp"

namespace value_types {

namespace gw = gangway;
using gw::detail::signature_of;
using saved_values::hex_of;
using saved_values::load;
using saved_values::saved;

struct padded {
  std::int8_t small;
  std::int64_t large;
  std::int16_t medium;
  auto operator<=>(const padded&) const = default;
};

struct point {
  float position[3];
  std::int32_t label;
};

struct tree {
  std::string name;
  std::vector<tree> children;
  bool operator==(const tree&) const = default;
};

/// Trivially copyable, but its value is elsewhere.
struct handle {
  static inline std::array<std::int32_t, 2> device{};
  int slot = 0;
  void save(gw::state_writer& out) const { out(device.at(slot)); }
  void load(gw::state_reader& in) { in(device.at(slot)); }
};

/// Sets every byte, and then the members, so that the padding holds `garbage`.
template <class T, class Set>
std::unique_ptr<T> over_garbage(int garbage, Set set) {
  auto made = std::make_unique<T>();
  std::memset(static_cast<void*>(made.get()), garbage, sizeof(T));
  set(*made);
  return made;
}

/// Makes random values whose padding is `garbage`, and whose unordered containers have an order that depends on it.
class generator {
 public:
  generator(unsigned seed, int garbage) : random_{seed}, garbage_{garbage} {}

  void fill(std::integral auto& value) { value = static_cast<std::remove_reference_t<decltype(value)>>(random_()); }
  void fill(std::floating_point auto& value) { value = static_cast<float>(random_() % 4096) / 8; }
  void fill(padded& value) {
    std::memset(&value, garbage_, sizeof value);
    fill(value.small), fill(value.large), fill(value.medium);
  }
  void fill(tree& value) {
    fill(value.name);
    if (random_() % 4 == 0) fill(value.children);
  }
  template <class T>
  void fill(std::optional<T>& value) {
    fill(value.emplace());
    if (random_() % 3 == 0) value.reset();
  }
  template <class First, class Second>
  void fill(std::variant<First, Second>& value) {
    random_() % 2 == 0 ? fill(value.template emplace<0>()) : fill(value.template emplace<1>());
  }
  template <gw::detail::tuple_value T>
  void fill(T& value) {
    std::apply([&](auto&... parts) { (fill(parts), ...); }, value);
  }
  template <gw::detail::container_value T>
  void fill(T& items) {
    if constexpr (gw::detail::unordered_container<T>) items.rehash(static_cast<std::size_t>(garbage_));
    for (auto count = random_() % 5; count > 0; --count) {
      if constexpr (gw::detail::map_container<T>) {
        typename T::key_type key{};
        fill(key), fill(items[key]);
      } else {
        typename T::value_type item{};
        fill(item);
        items.insert(items.end(), item);
      }
    }
  }

 private:
  std::mt19937 random_;
  int garbage_;
};

/// Returns the start of the SHA-256 of all the values' bytes, or of their hashes if the bytes may be in any order.
template <class T>
std::string check_random_values() {
  std::string all;
  std::set<std::uint64_t> hashes;
  std::vector<T> distinct;
  T reused{};
  for (unsigned seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    T value{}, twin{};
    generator{seed, 1}.fill(value);
    generator{seed, 255}.fill(twin);
    const auto first = saved(value), second = saved(twin);
    load(first, reused);
    REQUIRE(bool{reused == value});
    REQUIRE(first.hash == second.hash);
    REQUIRE(bool{first.has_unordered || first.bytes == second.bytes});
    all += first.has_unordered ? std::to_string(first.hash) : hex_of(first);
    hashes.insert(first.hash);
    if (std::find(distinct.begin(), distinct.end(), value) == distinct.end()) distinct.push_back(value);
  }
  CHECK(hashes.size() == distinct.size());
  return gw::detail::to_hex(gw::detail::sha256({all})).substr(0, 8);
}

template <class T>
std::string hex_after_round_trip(const T& value, T blank = {}) {
  const auto first = saved(value);
  load(first, blank);
  CHECK(saved(blank).hash == first.hash);
  return hex_of(saved(blank));
}

TEST_CASE("nested values with padding come back equal, and equal values have the same bytes and hash") {
  using std::map, std::optional, std::pair, std::vector;
  CHECK(check_random_values<map<int, double>>() == "a9a32360");
  CHECK(check_random_values<map<std::int8_t, map<padded, optional<padded>>>>() == "60b2155a");
  CHECK(check_random_values<vector<pair<std::int8_t, std::array<std::variant<padded, std::int16_t>, 2>>>>() ==
        "1205f541");
  CHECK(check_random_values<std::tuple<std::deque<optional<std::int16_t>>, std::set<padded>, tree>>() == "2c0057eb");
  CHECK(check_random_values<std::unordered_map<std::int16_t, pair<padded, std::unordered_set<int>>>>() == "6870eb82");
}

TEST_CASE("hooks run at any depth") {
  struct inner {
    std::int8_t step;
    handle weights[2];
  };
  struct outer {
    std::optional<inner> layer;
  };
  outer value{inner{1, {{0}, {1}}}};
  handle::device = {7, 8};
  const auto commit = saved(value);
  CHECK(hex_of(commit) == "01010700000008000000");
  handle::device = {};
  load(commit, value);
  CHECK(handle::device == std::array{7, 8});
}

struct nothing {};
struct all_inherited : padded {};
struct with_empty_base : nothing {
  std::int8_t small;
  std::string text;
};
struct twice_inherited : with_empty_base {};
enum class colour : std::uint8_t { red, blue };
struct bit_fields {
  unsigned low : 3;
  int negative : 5;
  colour shade : 1;
  std::int8_t pair[2];
  std::string text;
};
struct one_bit_field {
  std::uint32_t bits : 3;
};
struct [[gnu::packed]] packed {
  std::int8_t small;
  std::int32_t large[2];
};
struct no_default {
  explicit no_default(std::int16_t first) : number{first} {}
  std::int16_t number;
};
struct holds_no_default {
  no_default first{1};
  std::optional<no_default> second;
  std::string text;
};

TEST_CASE("an aggregate needs no hooks, whatever its members and bases") {
  const std::string empty_text = "0000000000000000";
  CHECK(hex_after_round_trip(all_inherited{{1, 2, 3}}) == "0102000000000000000300");
  CHECK(hex_after_round_trip(twice_inherited{{{}, 1, "a"}}) == "01010000000000000061");
  CHECK(hex_after_round_trip(bit_fields{5, -2, colour::blue, {6, 7}, ""}) == "05000000feffffff010607" + empty_text);
  CHECK(hex_after_round_trip(*over_garbage<one_bit_field>(255, [](auto& made) { made.bits = 2; })) == "02000000");
  CHECK(hex_after_round_trip(packed{1, {2, 3}}) == "010200000003000000");
  CHECK(hex_after_round_trip(holds_no_default{no_default{2}, no_default{3}, ""}) == "0200010300" + empty_text);
  CHECK(hex_after_round_trip(std::vector<nothing>(2)) == "02000000000000000000");

  struct sixty_four {
    std::int8_t a0, a1, a2, a3, a4, a5, a6, a7, b0, b1, b2, b3, b4, b5, b6, b7, c0, c1, c2, c3, c4, c5, c6, c7, d0, d1,
        d2, d3, d4, d5, d6, d7, e0, e1, e2, e3, e4, e5, e6, e7, f0, f1, f2, f3, f4, f5, f6, f7, g0, g1, g2, g3, g4, g5,
        g6, g7, h0, h1, h2, h3, h4, h5, h6;
    std::string last;
  };
  sixty_four many{};
  many.h6 = 9;
  CHECK(hex_after_round_trip(many) == std::string(124, '0') + "09" + empty_text);

  struct long_array {
    std::int8_t first;
    padded items[5000];
  };
  CHECK(saved(*std::make_unique<long_array>()).bytes.size() == 1 + 5000 * 11);
}

TEST_CASE("standard types that hide their members are saved and compared") {
  struct standard {
    std::chrono::milliseconds time;
    std::complex<float> number;
    std::bitset<9> bits;
    std::minstd_rand random;
    std::priority_queue<std::int8_t> queue;
    long double wide;
  };
  const auto changed = [](auto change) {
    standard value{};
    change(value);
    CHECK(hex_after_round_trip(value) == hex_of(saved(value)));
    return saved(value).hash;
  };
  const std::set hashes{changed([](standard&) {}),
                        changed([](standard& value) { ++value.time; }),
                        changed([](standard& value) { value.number.imag(1); }),
                        changed([](standard& value) { value.bits.flip(8); }),
                        changed([](standard& value) { value.random.discard(1); }),
                        changed([](standard& value) { value.queue.push(1); }),
                        changed([](standard& value) { value.wide = 1; })};
  CHECK(hashes.size() == 7);
  const auto wide = [](int garbage) {
    return saved(*over_garbage<long double>(garbage, [](auto& made) { made = 3; }));
  };
  CHECK(wide(0).hash == wide(255).hash);
}

class hidden {
 public:
  void set(std::int8_t small, std::int64_t large) { small_ = small, large_ = large; }
  std::int64_t sum() const { return small_ + large_; }

 private:
  std::int8_t small_;
  std::int64_t large_;
};
struct base_and_own : padded {
  std::int8_t own;
};
struct with_anonymous_union {
  std::int8_t kind;
  union {
    std::int8_t small;
    double large;
  };
};

TEST_CASE("a class that cannot be looked into is copied whole, and never causes a mismatch") {
  struct holder {
    std::int8_t step;
    hidden secret;
    base_and_own derived;
    with_anonymous_union either;
  };
  const auto made = [](int garbage, std::int8_t step) {
    return saved(*over_garbage<holder>(garbage, [&](holder& value) {
      value.step = step, value.secret.set(1, 2), value.derived.large = 4, value.derived.own = 5, value.either.small = 6;
    }));
  };
  CHECK(made(0, 1).hash == made(255, 1).hash);
  CHECK(made(0, 1).hash != made(0, 2).hash);
  holder copy{};
  load(made(255, 1), copy);
  CHECK(std::array<std::int64_t, 4>{copy.secret.sum(), copy.derived.large, copy.derived.own, copy.either.small} ==
        std::array<std::int64_t, 4>{3, 4, 5, 6});
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"  // Both compilers allow an anonymous struct.
struct with_anonymous_struct {
  struct {
    std::int16_t x, y;
  };
  std::int16_t z;
};
#pragma GCC diagnostic pop
struct with_unnamed_types {
  struct {
    std::int8_t step;
    std::int16_t rate;
  } optimizer;
  union {
    std::int8_t number;
    char letter;
  } either;
};
struct base_and_member : nothing {
  nothing again;
  std::int8_t own;
};
struct [[gnu::packed]] packed_bit_field {
  std::uint8_t flag : 1;
  std::uint32_t number;
};
struct from_anything {
  from_anything() = default;
  template <class Number>
  from_anything(Number from) : number{static_cast<std::int8_t>(from)} {}
  std::int8_t number;
};
struct holds_from_anything {
  from_anything first;
  std::int8_t second;
};
struct items_and_own : std::vector<int> {
  int own;
};

TEST_CASE("unusual aggregates are saved whole or refused, and their unused bits are not compared") {
  CHECK(hex_after_round_trip(with_anonymous_struct{{1, 2}, 3}) == "010002000300");
  CHECK(hex_after_round_trip(with_unnamed_types{{1, 2}, {3}}) == "01020003");
  CHECK(hex_after_round_trip(holds_from_anything{1, 2}) == "0102");
  base_and_member repeated{};
  load(saved(base_and_member{{}, {}, 7}), repeated);
  CHECK(repeated.own == 7);
  const auto flagged = [](int garbage) {
    return saved(*over_garbage<packed_bit_field>(garbage, [](auto& made) { made.flag = 1, made.number = 2; }));
  };
  CHECK(flagged(0).hash == flagged(255).hash);
  static_assert(gw::detail::layout_of<items_and_own>() == gw::detail::value_layout::unsupported);
}

struct dense_base_and_own : point {
  double own;
};
struct wraps_array : std::array<float, 3> {};

TEST_CASE("an aggregate whose members are out of reach is still compared if it has no padding") {
  CHECK(saved(dense_base_and_own{{}, 1}).hash != saved(dense_base_and_own{{}, 2}).hash);
  CHECK(saved(wraps_array{{1, 2, 3}}).hash != saved(wraps_array{{1, 2, 4}}).hash);
}

TEST_CASE("the hash sees each byte of a long value, however the bytes are divided among calls") {
  std::vector<std::byte> bytes(20'000);
  const auto hash_in_parts = [&](std::size_t part) {
    std::vector<std::byte> buffer;
    gw::detail::hashing_writer out{buffer};
    for (std::size_t at = 0; at < bytes.size(); at += part)
      out.put_bytes(&bytes[at], std::min(part, bytes.size() - at));
    REQUIRE(bool{buffer == bytes});
    return out.take_hash();
  };
  std::ranges::generate(bytes, [random = std::mt19937{1}]() mutable { return static_cast<std::byte>(random()); });
  std::set hashes{hash_in_parts(bytes.size())};
  for (const std::size_t part : {1U, 7U, 128U, 511U, 512U, 513U, 9000U}) CHECK(hashes.contains(hash_in_parts(part)));
  for (std::size_t at = 0; at < bytes.size(); at += at < 700 || at > 19'700 ? 1 : 131) {
    bytes[at] ^= std::byte{1};
    REQUIRE(hashes.insert(hash_in_parts(600)).second);
  }
  // A vector of these takes one copy.
  static_assert(gw::detail::state_format::encoding_of<point>() == gw::detail::encoding::raw);
}

template <class Items>
struct walked {
  Items items;
  void save(gw::state_writer& out) const {
    for (const auto& item : items) out(item);
  }
};

TEST_CASE(
    "a hook that walks an unordered container causes no mismatch, and one that walks a vector has its order checked") {
  walked<std::unordered_set<int>> rising, falling;
  for (int item = 0; item < 50; ++item) rising.items.insert(item), falling.items.insert(49 - item);
  REQUIRE(bool{saved(rising).bytes != saved(falling).bytes});
  CHECK(saved(rising).hash == saved(falling).hash);
  falling.items.erase(0), falling.items.insert(50);
  CHECK(saved(rising).hash != saved(falling).hash);
  CHECK(saved(walked<std::vector<int>>{{0, 1}}).hash != saved(walked<std::vector<int>>{{1, 0}}).hash);
}

class walks_elsewhere {
 public:
  explicit walks_elsewhere(const std::unordered_set<int>& items) : items_{&items} {}
  void save(gw::state_writer& out) const {
    for (const int item : *items_) out(item);
  }

 private:
  const std::unordered_set<int>* items_;
};

TEST_CASE("a hook that walks an unordered container through a private pointer causes no mismatch") {
  const std::unordered_set<int> rising{1, 2, 3}, falling{3, 2, 1};
  REQUIRE(bool{saved(walks_elsewhere{rising}).bytes != saved(walks_elsewhere{falling}).bytes});
  CHECK(saved(walks_elsewhere{rising}).hash == saved(walks_elsewhere{falling}).hash);
}

TEST_CASE("a signature gives a type's structure, and no names") {
  CHECK(signature_of<std::vector<point>>() == "[{f32[3],i32}]");
  CHECK(signature_of<tree>() == "{[char8],[^1]}");
  CHECK(signature_of<bit_fields>() == "{u32,i32,u8,i8[2],[char8]}");
  CHECK(signature_of<packed>() == "{i8,i32[2]}");
  CHECK(signature_of<std::map<long long, std::optional<handle>>>() == "keyed[{i64,hooks?}]");
  CHECK(signature_of<std::variant<std::monostate, hidden, std::chrono::milliseconds>>() == "<{},bytes16,i64*1/1000s>");
}

}  // namespace value_types
