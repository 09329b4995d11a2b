// The model of the training examples: a network with one hidden layer that separates two interleaved spirals.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>
#include <string>

#include <fmt/format.h>

namespace spiral {

inline constexpr int hidden_units = 24;
inline constexpr int batch_size = 256;
inline constexpr std::size_t parameters = 4 * hidden_units + 1;

struct sample {
  double x, y;
  bool is_second_spiral;
};

/// The data set is unbounded, and any worker can compute any sample.
inline sample sample_at(std::int64_t index) {
  const double along = std::fmod(static_cast<double>(index) * std::numbers::phi, 1.0);
  const bool second = index % 2 != 0;
  const double angle = (2.5 * along + (second ? 1 : 0)) * std::numbers::pi;
  return {(0.3 + 2 * along) * std::cos(angle), (0.3 + 2 * along) * std::sin(angle), second};
}

/// Gradients are in fixed point, because integer sums do not depend on their order. The trained model is therefore
/// bit-identical for any number of workers.
using gradient = std::array<std::int64_t, parameters>;
inline constexpr double fixed_one = 1 << 30;

/// Each hidden unit has weights for x and y, a bias, and its weight in the output. The output's bias comes last.
class network {
 public:
  network() {
    std::minstd_rand random{1};
    for (double& weight : weights_) weight = 2.0 * static_cast<double>(random()) / std::minstd_rand::max() - 1;
  }

  /// Adds the gradient of one sample's cross-entropy.
  void learn_from(const sample& point, gradient& total) const {
    activations hidden;
    const double miss = predict(point, hidden) - (point.is_second_spiral ? 1 : 0);
    const auto add = [&](std::size_t at, double slope) { total[at] += std::llround(slope * fixed_one); };
    for (int unit = 0; unit < hidden_units; ++unit) {
      const double before = miss * weights_[4 * unit + 3] * (1 - hidden[unit] * hidden[unit]);
      add(4 * unit, before * point.x);
      add(4 * unit + 1, before * point.y);
      add(4 * unit + 2, before);
      add(4 * unit + 3, miss * hidden[unit]);
    }
    add(parameters - 1, miss);
  }

  void move(std::size_t parameter, double amount) { weights_[parameter] += amount; }

  /// The accuracy and the loss on held-out samples.
  std::string score() const {
    constexpr int tests = 1000;
    int right = 0;
    double loss = 0;
    for (int test = 0; test < tests; ++test) {
      const sample point = sample_at(1'000'000'000 + test);
      activations hidden;
      const double second = predict(point, hidden);
      const double belief_in_truth = point.is_second_spiral ? second : 1 - second;
      right += belief_in_truth > 0.5 ? 1 : 0;
      loss -= std::log(belief_in_truth) / tests;
    }
    return fmt::format("accuracy {:.1f}%, loss {:.15f}", 100.0 * right / tests, loss);
  }

 private:
  using activations = std::array<double, hidden_units>;

  /// The probability of the second spiral.
  double predict(const sample& point, activations& hidden) const {
    double output = weights_.back();
    for (int unit = 0; unit < hidden_units; ++unit) {
      const double* own = &weights_[4 * unit];
      hidden[unit] = std::tanh(own[0] * point.x + own[1] * point.y + own[2]);
      output += own[3] * hidden[unit];
    }
    return 1 / (1 + std::exp(-output));
  }

  std::array<double, parameters> weights_;
};

/// Gradient descent with momentum.
class optimizer {
 public:
  void step(network& model, const gradient& batch_total) {
    for (std::size_t at = 0; at < parameters; ++at) {
      velocity_[at] = 0.9 * velocity_[at] - 0.2 * static_cast<double>(batch_total[at]) / fixed_one / batch_size;
      model.move(at, velocity_[at]);
    }
  }

 private:
  std::array<double, parameters> velocity_{};
};

}  // namespace spiral
