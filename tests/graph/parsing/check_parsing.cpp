// Compares each kernel of the text parser's fast path with a byte-at-a-time reference, on random text that is almost
// valid. It links no library, so that it can be cross-compiled. Usage: check_parsing [KERNEL]
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include <gangway/graph/detail/formats/text/fast_rows.hpp>

namespace gw = gangway;

namespace {

template <std::size_t Columns>
using row = std::array<std::int64_t, Columns>;

void skip_line_ends(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of("\r\n"), text.size()));
}

/// Removes the first row of `text`, if it is plain.
template <std::size_t Columns>
std::optional<row<Columns>> reference_row(std::string_view& text, const gw::detail::fast_rows<Columns>& format) {
  skip_line_ends(text);
  row<Columns> values{};
  std::size_t at = 0;
  for (std::size_t c = 0; c < Columns; ++c, ++at) {
    const std::size_t first = at;
    for (; at < text.size() && at < first + 15 && text[at] >= '0' && text[at] <= '9'; ++at) {
      values[c] = 10 * values[c] + text[at] - '0';
    }
    if (at == first || at == text.size() || values[c] >= format.limits[c]) return std::nullopt;
    if (c + 1 < Columns ? text[at] != format.delimiter : text[at] != '\n' && text[at] != '\r') return std::nullopt;
  }
  text.remove_prefix(at);
  return values;
}

/// Random rows. A few are just out of range or too long, and a few have a byte changed, added or dropped.
template <std::size_t Columns>
std::string nearly_plain_text(const gw::detail::fast_rows<Columns>& format, std::mt19937_64& random) {
  constexpr std::array endings{"\n", "\r\n", "\r", "\n\n\n"};
  const auto ending_kinds = 1 + random() % endings.size();
  const auto one_fault_in = std::uint64_t{4} << random() % 12;
  const auto is_faulty = [&] { return random() % one_fault_in == 0; };
  const bool any_length = random() % 2 == 0;
  std::string text;
  for (const auto bytes = random() % 10'000; text.size() < bytes;) {
    for (std::size_t c = 0; c < Columns; ++c) {
      auto value = random() % std::max<std::uint64_t>(1, format.limits[c]) >> (any_length ? random() % 50 : 0);
      if (is_faulty()) value = format.limits[c] - 1 + random() % (std::uint64_t{2} << random() % 12);
      if (is_faulty()) text.append(random() % 20, '0');
      text += std::to_string(value);
      text += c + 1 < Columns ? std::string{format.delimiter} : endings[random() % ending_kinds];
    }
    if (!is_faulty()) continue;
    const std::array<char, 7> strays{format.delimiter, '\n', '/', ':', '\xB0', '7', static_cast<char>(random())};
    const auto at = text.size() - 1 - random() % std::min<std::size_t>(text.size(), 8);
    text.replace(at, random() % 2, random() % 2, strays[random() % strays.size()]);
  }
  return text + '\n';
}

/// The fast path must accept exactly the rows that the reference accepts. Both then skip the line that stopped them.
template <class T, std::size_t Columns>
bool agrees(gw::detail::fast_rows<Columns> format, const std::string& lines, std::size_t& rows_seen) {
  // The padding looks like more rows, so that reading past the text would show.
  std::string padded = std::string(gw::detail::window_bytes - 1, '1') + '\n' + lines;
  for (std::size_t pairs = 0; pairs < gw::detail::window_bytes / 2; ++pairs) padded += "0\n";
  auto fast = std::string_view{padded}.substr(gw::detail::window_bytes, lines.size());
  std::array<std::vector<T>, Columns> values;
  std::array<T*, Columns> columns;
  for (std::size_t c = 0; c < Columns; ++c) columns[c] = (values[c] = std::vector<T>(format.max_written)).data();
  for (auto plain = fast; !plain.empty();) {
    const std::size_t rows = format.take(fast, columns);
    for (std::size_t at = 0; at < rows; ++at, ++rows_seen) {
      const auto expected = reference_row(plain, format);
      for (std::size_t c = 0; c < Columns; ++c) {
        if (!expected || (*expected)[c] != static_cast<std::int64_t>(values[c][at])) return false;
      }
    }
    skip_line_ends(fast);
    skip_line_ends(plain);
    if (fast.data() != plain.data() || (rows == 0 && reference_row(plain, format))) return false;
    if (rows == 0) fast = plain = plain.substr(plain.find_first_of("\r\n") + 1);
  }
  return true;
}

template <class T, std::size_t Columns>
bool check(gw::simd kernel) {
  constexpr std::int64_t widest = sizeof(T) == 8 ? INT64_MAX / 2 : std::int64_t{1} << (8 * sizeof(T) % 64);
  std::size_t rows = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937_64 random{seed};
    gw::detail::fast_rows<Columns> format{.limits = {}, .delimiter = " ,\t:\xC2"[random() % 5], .kernel = kernel};
    for (auto& limit : format.limits) {
      const auto most = std::max<std::int64_t>(1, widest >> random() % (8 * sizeof(T)));
      limit = random() % 4 == 0 ? most : static_cast<std::int64_t>(random() % most);
    }
    if (agrees<T>(format, nearly_plain_text(format, random), rows)) continue;
    std::printf("WRONG: %s, %zu columns of %zu bytes, seed %u\n", std::string{name_of(kernel)}.c_str(), Columns,
                sizeof(T), seed);
    return false;
  }
  std::printf("%s, %zu columns of %zu bytes: %zu rows agree\n", std::string{name_of(kernel)}.c_str(), Columns,
              sizeof(T), rows);
  return rows > 10'000;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1 && name_of(gw::best_simd()) != argv[1]) {
    std::printf("WRONG: the best kernel is %s\n", std::string{name_of(gw::best_simd())}.c_str());
    return 1;
  }
  const auto is_right = [](gw::simd kernel) {
    return !supported(kernel) ||
           (check<std::uint8_t, 1>(kernel) && check<std::uint16_t, 1>(kernel) && check<std::uint32_t, 1>(kernel) &&
            check<std::int64_t, 1>(kernel) && check<std::int64_t, 2>(kernel));
  };
  return std::ranges::all_of(gw::simd_kernels, is_right) ? 0 : 1;
}
