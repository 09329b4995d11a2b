// A 2-D Jacobi solver with a halo exchange, as in an MPI course, that survives the loss of workers. `kill -9` any
// process whose ID it prints: the result is the same to the bit. The optional argument is hosts such as `localhost:6`.
#include <cmath>

#include <unistd.h>

#include <gangway/discovery/fixed.hpp>
#include <gangway/job.hpp>
#include <gangway/transport/automatic.hpp>

namespace gw = gangway;

/// The temperatures of a square plate whose top edge is held at 1, and whose other edges are held at 0.
struct plate {
  static constexpr int side = 32;

  std::vector<double> cells = std::vector<double>(side * side);
  int sweeps = 0;
  double last_change = 1;
};

/// A rank's rectangle of the plate, and its neighbors, in a grid of ranks that is as square as possible.
struct layout {
  layout(int rank, int size) {
    int across = static_cast<int>(std::sqrt(size));
    while (size % across != 0) --across;
    const int down = size / across;
    const int row = rank / across;
    const int column = rank % across;
    top = plate::side * row / down;
    left = plate::side * column / across;
    height = plate::side * (row + 1) / down - top;
    width = plate::side * (column + 1) / across - left;
    if (row > 0) north = rank - across;
    if (row < down - 1) south = rank + across;
    if (column > 0) west = rank - 1;
    if (column < across - 1) east = rank + 1;
  }

  /// Where the rectangle's cell number `index`, counted row by row, lies in the plate.
  int place_of(int index) const { return (top + index / width) * plate::side + left + index % width; }

  int top, left, height, width;
  int north = gw::nobody, south = gw::nobody, west = gw::nobody, east = gw::nobody;
};

/// A rank's cells, inside a halo that holds its neighbors' nearest cells or the plate's edge.
class tile {
 public:
  tile(const layout& own, const plate& whole) : own_{own}, cells_((own.height + 2) * (own.width + 2)) {
    if (own.north == gw::nobody) std::ranges::fill(row(-1), 1.0);
    for (int index = 0; index < own.height * own.width; ++index) {
      at(index / own.width, index % own.width) = whole.cells[own.place_of(index)];
    }
    next_ = cells_;
  }

  /// A receive from `nobody` leaves its buffer alone, so the plate's edges stay as they are.
  void exchange_halo(gw::process_group& group) {
    group.sendrecv(own_.north, row(0), own_.south, row(own_.height));
    group.sendrecv(own_.south, row(own_.height - 1), own_.north, row(-1));
    shift_column(group, own_.west, 0, own_.east, own_.width);
    shift_column(group, own_.east, own_.width - 1, own_.west, -1);
  }

  /// Replaces each cell with the mean of its four neighbors. Returns the largest change.
  double sweep() {
    double change = 0;
    for (int y = 0; y < own_.height; ++y) {
      for (int x = 0; x < own_.width; ++x) {
        const double mean = (at(y - 1, x) + at(y + 1, x) + at(y, x - 1) + at(y, x + 1)) / 4;
        change = std::max(change, std::abs(mean - at(y, x)));
        next_[index_of(y, x)] = mean;
      }
    }
    cells_.swap(next_);
    return change;
  }

  /// Gives every member the whole plate, so that any of them can go on from here.
  void gather(gw::process_group& group, plate& whole) {
    std::vector<double> inner;
    for (int y = 0; y < own_.height; ++y) std::ranges::copy(row(y), std::back_inserter(inner));
    gw::ragged<double> tiles;
    group.allgather_uneven(inner, tiles);
    for (int rank = 0; rank < group.size(); ++rank) {
      const layout theirs{rank, group.size()};
      for (int index = 0; const double cell : tiles[rank]) whole.cells[theirs.place_of(index++)] = cell;
    }
  }

 private:
  int index_of(int y, int x) const { return (y + 1) * (own_.width + 2) + x + 1; }
  double& at(int y, int x) { return cells_[index_of(y, x)]; }
  std::span<double> row(int y) { return {&at(y, 0), static_cast<std::size_t>(own_.width)}; }

  /// A column is not contiguous, so it travels in a copy.
  void shift_column(gw::process_group& group, int to, int sent, int from, int halo) {
    for (int y = 0; y < own_.height; ++y) outgoing_[y] = at(y, sent);
    const int count = static_cast<int>(group.sendrecv(to, outgoing_, from, incoming_).count);
    for (int y = 0; y < count; ++y) at(y, halo) = incoming_[y];
  }

  layout own_;
  std::vector<double> cells_, next_;
  std::vector<double> outgoing_ = std::vector<double>(own_.height), incoming_ = outgoing_;
};

std::string summary(const plate& solved) {
  const std::string_view bits{reinterpret_cast<const char*>(solved.cells.data()), solved.cells.size() * sizeof(double)};
  return fmt::format("solved: {} sweeps, mean {:.3f}, hash {:x}\n", solved.sweeps,
                     std::reduce(solved.cells.begin(), solved.cells.end()) / (plate::side * plate::side),
                     std::hash<std::string_view>{}(bits));
}

int main(int argc, char** argv) {
  using job = gw::job<gw::discovery::fixed, gw::transport::automatic>;
  // With more workers than rows, a tile could be empty.
  const job solver{gw::discovery::fixed{argc > 1 ? argv[1] : "localhost:4"}, {.max_workers = plate::side}};

  return solver.run(argc, argv, [&](gw::worker& worker) {
    gw::state<plate> state;

    worker.elastic(state, [&](gw::process_group& group) {  // Entered again after each regrouping.
      fmt::print("process {} is rank {} of {} from sweep {}\n", ::getpid(), group.rank(), group.size(), state->sweeps);
      tile own{{group.rank(), group.size()}, *state};
      while (state->last_change > 1e-6) {
        double change = 0;
        for (int sweep = 0; sweep < 500; ++sweep, ++state->sweeps) {
          own.exchange_halo(group);
          change = own.sweep();
        }
        group.allreduce(change, gw::max);  // Unlike a sum, a maximum does not depend on how the plate is divided.
        state->last_change = change;
        own.gather(group, *state);
        state.commit();
        if (group.rank() == 0) fmt::print("sweep {}: largest change {:.2e}\n", state->sweeps, change);
      }
      worker.publish(summary(*state));
    });
  });
}
