// From the user's request to balance constraints, and to what each node adds to them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <gangway/graph/detail/formats/integer_rows.hpp>
#include <gangway/graph/detail/partition/part_loads.hpp>
#include <gangway/graph/multilevel_options.hpp>
#include <gangway/group/run_collectively.hpp>

namespace gangway::detail {

/// What `multilevel_options::balance` names. Its order and its repeats make no difference.
struct balance_request {
  bool edges = false;
  std::set<std::pair<std::size_t, std::size_t>> features;  ///< Each is the index of a node type, and of its feature.

  balance_request(const dataset& graph, const std::vector<std::string>& items) {
    for (const std::string& item : items) {
      if (item == "edges") {
        edges = true;
      } else {
        features.insert(find_feature(graph, item));
      }
    }
  }

 private:
  static std::pair<std::size_t, std::size_t> find_feature(const dataset& graph, const std::string& item) {
    std::string choices = "edges";
    for (std::size_t type = 0; type < graph.node_types.size(); ++type) {
      const auto& nodes = graph.node_types[type];
      for (std::size_t at = 0; at < nodes.features.size(); ++at) {
        const std::string name = fmt::format("{}/{}", nodes.name, nodes.features[at].name);
        if (item == name || (graph.node_types.size() == 1 && item == nodes.features[at].name)) return {type, at};
        choices.append(", ").append(name);
      }
    }
    fail(errc::invalid_argument, "cannot balance '{}', which the dataset does not have. It has: {}", item, choices);
  }
};

/// The constraints: the nodes of each type, or each column of their weights; each class of a feature; and the edges.
class balance_plan {
 public:
  /// Collective. `in_degrees` are those of the owned nodes, and are empty unless the edges are to be balanced.
  balance_plan(process_group& group, const dataset& graph, const balance_request& request, const node_split& split,
               const std::vector<std::size_t>& in_degrees, const multilevel_options& options)
      : group_{group}, first_{split.firsts[group.rank()]}, owned_{split.count(group.rank())} {
    std::int64_t first_id = 0;
    for (std::size_t index = 0; index < graph.node_types.size(); ++index) {
      const auto& type = graph.node_types[index];
      const typed_range range = own_part_of(std::exchange(first_id, first_id + type.count), type.count);
      if (type.count > 0) add_type(type, range);
      for (const auto& [of_type, feature] : request.features) {
        if (of_type == index && type.count > 0) add_classes(type, type.features[feature], range);
      }
    }
    if (request.edges) {
      columns_.push_back({.constraint = add_constraint("edges"), .count = owned_});
      columns_.back().amounts.assign(in_degrees.begin(), in_degrees.begin() + owned_);
    }
    if (names_.size() * options.partitions > max_types_times_partitions) {
      fail(errc::invalid_argument, "{} balance constraints times {} partitions are more than {}; balance fewer classes",
           names_.size(), options.partitions, max_types_times_partitions);
    }
    set_limits(options);
  }

  const std::vector<std::string>& names() const { return names_; }
  const std::vector<constraint>& constraints() const { return constraints_; }

  /// Call it once.
  node_weights take_weights() {
    node_weights weights{std::vector<std::int64_t>(owned_, 1)};
    if (!unit_weights_) {
      // Each row is filled from its end, so that its offset arrives at its start.
      weights.offsets.resize(owned_ + std::size_t{1});
      for_each_load([&](node_id node, const node_load& /*unused*/) { ++weights.offsets[node]; });
      std::partial_sum(weights.offsets.begin(), weights.offsets.end(), weights.offsets.begin());
      weights.loads.resize(weights.offsets.back());
      for_each_load([&](node_id node, const node_load& load) {
        weights.loads[--weights.offsets[node]] = load;
        weights.combined[node] += load.amount * constraints_[load.constraint].scale;
      });
    }
    columns_.clear();
    return weights;
  }

 private:
  /// The owned nodes of one type.
  struct typed_range {
    std::int64_t first_row = 0;
    node_id first_node = 0, count = 0;
  };

  /// A load for each of some consecutive nodes.
  struct column {
    std::size_t constraint = 0;
    node_id first_node = 0, count = 0;
    std::vector<std::int64_t> amounts;  ///< Empty if all are 1.
    std::vector<std::int64_t> classes;  ///< Added to `constraint`. Empty if all are 0.
  };

  typed_range own_part_of(std::int64_t first_id, std::int64_t count) const {
    const auto local = [&](std::int64_t id) {
      return static_cast<node_id>(std::clamp<std::int64_t>(id - first_, 0, owned_));
    };
    return {std::max<std::int64_t>(0, first_ - first_id), local(first_id), local(first_id + count) - local(first_id)};
  }

  std::size_t add_constraint(std::string name) {
    names_.push_back(std::move(name));
    return names_.size() - 1;
  }

  void add_type(const dataset::node_type& type, const typed_range& range) {
    const std::string label = type.name == "_N" ? "nodes" : type.name;  // DGL's name for the only type.
    if (type.weights.empty()) return columns_.push_back({add_constraint(label), range.first_node, range.count});
    const std::string name = type.name + "/metis_vertex_weights";
    run_collectively(group_, [&] {
      feature_reader reader{{.name = name, .chunks = {type.weights}}, type.count};
      const auto rows = read_integers(reader, range.first_row, range.count, name);
      require_weights(rows, name);
      const std::size_t width = reader.row_bytes() / size_of(reader.type());
      if (width == 0) fail(errc::bad_input, "{} has no weight in a row", name);
      for (std::size_t at = 0; at < width; ++at) {
        const auto title = width == 1 ? label + " by weight" : fmt::format("{} by weight {}", label, at + 1);
        columns_.push_back({add_constraint(title), range.first_node, range.count});
        for (node_id row = 0; row < range.count; ++row) columns_.back().amounts.push_back(rows[row * width + at]);
      }
    });
  }

  void add_classes(const dataset::node_type& type, const dataset::feature& feature, const typed_range& range) {
    constexpr std::size_t max_classes = 4096;
    const std::string name = type.name + '/' + feature.name;
    std::vector<std::int64_t> values;
    std::set<std::int64_t> seen;
    run_collectively(group_, [&] {
      feature_reader reader{feature, type.count};
      require_one_column(reader, name);
      values = read_integers(reader, range.first_row, range.count, name);
      for (std::size_t at = 0; at < values.size() && seen.size() <= max_classes; ++at) seen.insert(values[at]);
    });
    for (const std::int64_t value : concatenate(group_, std::vector(seen.begin(), seen.end()))) seen.insert(value);
    if (seen.size() > max_classes) {
      fail(errc::invalid_argument, "cannot balance {}, which has more than {} different values", name, max_classes);
    }
    const std::vector classes(seen.begin(), seen.end());
    for (std::int64_t& value : values) value = std::ranges::lower_bound(classes, value) - classes.begin();
    columns_.push_back({names_.size(), range.first_node, range.count, {}, std::move(values)});
    for (const std::int64_t value : classes) add_constraint(fmt::format("{}={}", name, value));
  }

  template <class Visit>
  void for_each_load(Visit visit) const {
    for (const column& each : columns_) {
      for (node_id at = 0; at < each.count; ++at) {
        const node_load load{each.constraint + (each.classes.empty() ? 0 : each.classes[at]),
                             each.amounts.empty() ? 1 : each.amounts[at]};
        if (load.amount > 0) visit(each.first_node + at, load);
      }
    }
  }

  void set_limits(const multilevel_options& options) {
    std::vector<std::int64_t> totals(names_.size()), heaviest(names_.size());
    for_each_load([&](node_id /*unused*/, const node_load& load) {
      totals[load.constraint] += load.amount;
      heaviest[load.constraint] = std::max(heaviest[load.constraint], load.amount);
    });
    group_.allreduce(totals, sum);
    group_.allreduce(heaviest, max);
    const std::int64_t parts = options.partitions;
    std::int64_t unit = std::int64_t{1} << 32;
    for (std::size_t which = 0; which < totals.size(); ++which) {
      if (totals[which] > (std::int64_t{1} << 58) / std::ssize(totals)) {
        fail(errc::unsupported, "the total of {} is {}, which is too large; scale the weights down", names_[which],
             totals[which]);
      }
      unit = std::max(unit, totals[which]);
    }
    unit_weights_ = names_.size() == 1 && heaviest[0] == 1 && totals[0] == reduced(group_, std::int64_t{owned_}, sum);
    for (std::size_t which = 0; which < totals.size(); ++which) {
      const std::int64_t total = totals[which], mean = (total + parts - 1) / parts;
      const auto slack = static_cast<std::int64_t>(options.imbalance * static_cast<double>(total));
      constraint& each = constraints_.emplace_back(constraint{.total = total});
      each.allowed = mean + std::max(slack / parts, heaviest[which]);
      // The slack alone is the aim, unless a node would fill most of a partition.
      each.limit =
          heaviest[which] > 1 && 2 * heaviest[which] > mean ? each.allowed : std::max(mean, (total + slack) / parts);
      // A rare class must not outweigh everything else in a partition.
      if (!unit_weights_) each.scale = unit / std::max(total, 32 * parts);
    }
  }

  process_group& group_;
  node_id first_, owned_;
  std::vector<std::string> names_;
  std::vector<constraint> constraints_;
  std::vector<column> columns_;
  bool unit_weights_ = false;  ///< Whether the number of nodes is the only constraint.
};

}  // namespace gangway::detail
