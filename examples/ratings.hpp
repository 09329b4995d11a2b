// The recommender's arithmetic and its made-up ratings. Nothing here knows of other processes.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>

#include <fmt/format.h>

namespace recommender {

inline constexpr std::int64_t users = 2000, items = 500;
inline constexpr std::int64_t batch_size = 512;

using embedding = std::array<float, 8>;

/// Users and items are keys of one table, the users first.
struct rating {
  std::int64_t user = 0;
  std::int64_t item = 0;
  float stars = 0;
};

inline std::uint64_t scramble(std::uint64_t number) {
  for (int round = 0; round < 3; ++round) number = (number ^ number >> 31) * 0x9e3779b97f4a7c15 + 1;
  return number >> 16;
}

/// Numbers from -`size` to `size` that depend only on the seed.
inline embedding random_embedding(std::uint64_t seed, float size) {
  embedding row{};
  for (std::size_t at = 0; at < row.size(); ++at)
    row[at] = size * (static_cast<float>(scramble(seed * row.size() + at) % 2001) / 1000 - 1);
  return row;
}

inline embedding initial_row(std::int64_t key) { return random_embedding(key, 0.2F); }

inline float dot(const embedding& one, const embedding& other) {
  float sum = 0;
  for (std::size_t at = 0; at < one.size(); ++at) sum += one[at] * other[at];
  return sum;
}

/// The ratings follow from hidden tastes, which the model has to find.
inline rating rating_at(std::int64_t index) {
  const auto user = static_cast<std::int64_t>(scramble(2 * index) % users);
  const auto item = users + static_cast<std::int64_t>(scramble(2 * index + 1) % items);
  return {user, item, dot(random_embedding(~user, 1), random_embedding(~item, 1))};
}

/// Replaces the two rows by the steps that would bring their prediction closer to the rating. Returns the squared
/// error, in millionths.
inline std::int64_t replace_by_steps(embedding& user, embedding& item, const rating& given) {
  constexpr float rate = 0.05F;
  const float error = given.stars - dot(user, item);
  for (std::size_t at = 0; at < user.size(); ++at) {
    const float taste = user[at];
    user[at] = rate * error * item[at];
    item[at] = rate * error * taste;
  }
  return std::llround(1e6 * error * error);
}

inline void add_step(embedding& row, const embedding& step) {
  for (std::size_t at = 0; at < row.size(); ++at) row[at] += step[at];
}

inline std::uint64_t checksum_of(std::int64_t key, const embedding& row) {
  std::uint64_t sum = key;
  for (const float number : row) sum = scramble(sum) + std::bit_cast<std::uint32_t>(number);
  return scramble(sum);
}

inline std::string summary(std::int64_t batch_error, std::uint64_t checksum) {
  return fmt::format("mean squared error {:.6f}, checksum {:016x}\n",
                     static_cast<double>(batch_error) / 1e6 / batch_size, checksum);
}

}  // namespace recommender
