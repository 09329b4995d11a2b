// Reads Parquet files that the test writes with Arrow. recorded_test.cpp reads a dataset that DGL wrote.
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <arrow/io/file.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>

#include <gangway/graph/detail/cut/cut_plan.hpp>
#include <gangway/graph/parquet.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace {

using parquet::LogicalType;
using parquet::Repetition;
using parquet::Type;
using cells = std::vector<std::optional<std::int64_t>>;

struct parquet_column {
  cells values;
  Type::type stored = Type::INT64;
  std::shared_ptr<const LogicalType> logical = LogicalType::None();
  Repetition::type repetition = Repetition::OPTIONAL;
  std::string name;
};

template <class Writer>
void write_cell(parquet::ColumnWriter* writer, std::optional<std::int64_t> cell) {
  const std::int16_t defined = cell ? 1 : 0;
  const std::int16_t repeated = 0;
  const auto value = static_cast<typename Writer::T>(cell.value_or(0));
  static_cast<Writer*>(writer)->WriteBatch(1, &defined, &repeated, &value);
}

/// A dataset of one chunk, in small pages.
struct parquet_graph : support::scratch {
  gangway::dataset graph;

  explicit parquet_graph(const std::vector<parquet_column>& columns, std::int64_t nodes = 100,
                         std::size_t group_rows = 3000, parquet::Compression::type codec = parquet::Compression::SNAPPY)
      : graph{.node_types = {{"n", nodes}},
              .edge_types = {{.format = gangway::dataset::edge_format::parquet, .chunks = {*this / "e.parquet"}}}} {
    parquet::schema::NodeVector fields;
    for (const auto& each : columns) {
      const auto name = each.name.empty() ? fmt::format("f{}", fields.size()) : each.name;
      fields.push_back(parquet::schema::PrimitiveNode::Make(name, each.repetition, each.logical, each.stored));
    }
    const auto schema = parquet::schema::GroupNode::Make("schema", Repetition::REQUIRED, fields);
    const auto file = parquet::ParquetFileWriter::Open(
        arrow::io::FileOutputStream::Open(*this / "e.parquet").ValueOrDie(),
        std::static_pointer_cast<parquet::schema::GroupNode>(schema),
        parquet::WriterProperties::Builder{}.compression(codec)->data_pagesize(999)->enable_page_checksum()->build());
    for (std::size_t first = 0; first < columns[0].values.size(); first += group_rows) {
      auto* group = file->AppendRowGroup();
      for (const auto& each : columns) {
        auto* writer = group->NextColumn();
        for (auto row = first; row < std::min(first + group_rows, each.values.size()); ++row) {
          if (each.stored == Type::INT32) write_cell<parquet::Int32Writer>(writer, each.values[row]);
          if (each.stored == Type::INT64) write_cell<parquet::Int64Writer>(writer, each.values[row]);
          if (each.stored == Type::DOUBLE) write_cell<parquet::DoubleWriter>(writer, each.values[row]);
        }
      }
    }
    file->Close();
  }

  std::array<cells, 2> read(std::uint64_t item_bytes = 100) const {
    const gangway::detail::cut_plan plan{graph, 1, item_bytes};
    gangway::detail::cut_plan::open_chunk open;
    std::vector<std::int64_t> ends;
    for (std::size_t item = 0; item < plan.items(); ++item) plan.read(item, open, ends, [] {});
    std::array<cells, 2> columns;
    for (std::size_t at = 0; at < ends.size(); ++at) columns[at % 2].emplace_back(ends[at]);
    return columns;
  }

  std::string rejection() const {
    return support::error_of([&] { read(); }).what();
  }
};

cells scattered(std::size_t rows, std::int64_t limit) {
  cells values;
  for (std::uint64_t row = 0; row < rows; ++row) values.emplace_back((row * 0x9e3779b97f4a7c15 >> 8) % limit);
  return values;
}

}  // namespace

TEST_CASE("Parquet integers of every kind are read, in any row groups, compression and splits") {
  const auto [bits, is_signed] =
      GENERATE(table<int, bool>({{8, false}, {16, true}, {32, true}, {32, false}, {64, true}}));
  const auto codec = GENERATE(parquet::Compression::UNCOMPRESSED, parquet::Compression::ZSTD);
  const std::int64_t limit = std::int64_t{1} << std::min(56, bits - (is_signed ? 1 : 0));
  const std::array written{scattered(7000, limit), scattered(7000, 77)};
  const parquet_graph folder{{{written[0], bits == 64 ? Type::INT64 : Type::INT32, LogicalType::Int(bits, is_signed)},
                              {.values = written[1], .repetition = Repetition::REQUIRED},
                              {.values = written[1], .name = "__index_level_0__"}},
                             limit,
                             3000,
                             codec};
  CHECK(gangway::detail::cut_plan{folder.graph, 1, 100}.items() == 3);
  for (const auto item_bytes : {100, 20'000, 1 << 20}) CHECK((folder.read(item_bytes) == written));
}

TEST_CASE("a Parquet chunk may have no rows, or no bytes") {
  const parquet_graph folder{{parquet_column{}, parquet_column{}}};
  CHECK(folder.read()[0].empty());
  folder.write("e.parquet", "");
  CHECK(folder.read()[0].empty());
}

TEST_CASE("a bad Parquet value is reported with its row") {
  const auto good = scattered(7000, 100);
  const auto rejection = [&](std::optional<std::int64_t> value, Type::type stored, bool is_signed) {
    auto bad = good;
    bad[5432] = value;
    return parquet_graph{{{good}, {bad, stored, LogicalType::Int(stored == Type::INT32 ? 32 : 64, is_signed)}}}
        .rejection();
  };
  const std::string place = "e.parquet: row 5432 (from 0): ";
  CHECK_CONTAINS(rejection(100, Type::INT64, true), place + "destination n ID 100 is out of range");
  CHECK_CONTAINS(rejection(-1, Type::INT32, true), place + "destination n ID -1 is out of range");
  CHECK_CONTAINS(rejection(-1, Type::INT64, false), place + "destination n ID 18446744073709551615 does not fit");
  CHECK_CONTAINS(rejection(std::nullopt, Type::INT64, true), place + "the destination n ID is null");
}

TEST_CASE("a Parquet table with the wrong columns is reported with the cause") {
  const parquet_column ids{{1, 2}};
  const auto rejection = [](const std::vector<parquet_column>& columns) { return parquet_graph{columns}.rejection(); };
  CHECK_CONTAINS(rejection({ids}), "e.parquet: edges need 2 columns, but the table has 1");
  CHECK_CONTAINS(rejection({ids, ids, ids}), "e.parquet: edges need 2 columns, but the table has 3");
  CHECK_CONTAINS(rejection({ids, {ids.values, Type::DOUBLE}}), "column \"f1\" holds float64, but IDs are integers");
  CHECK_CONTAINS(rejection({ids, {ids.values, Type::INT32, LogicalType::Date()}}), "column \"f1\" holds Date");
  CHECK_CONTAINS(rejection({ids, {.values = ids.values, .repetition = Repetition::REPEATED}}), "holds lists of int64");
}

TEST_CASE("a damaged Parquet file is an error that names it") {
  const parquet_graph folder{{{scattered(7000, 100)}, {scattered(7000, 100)}}};
  auto bytes = support::contents_of(folder / "e.parquet");
  folder.write("e.parquet", bytes.substr(0, bytes.size() / 2));
  CHECK_CONTAINS(folder.rejection(), "e.parquet: cannot be read as Parquet");
  folder.write("e.parquet", "0,1\n2,3\n4,5\n6,7\n");
  CHECK_CONTAINS(folder.rejection(), "e.parquet: cannot be read as Parquet");
  folder.write("e.parquet", bytes.replace(700, 4, "oops"));
  CHECK_CONTAINS(folder.rejection(), "e.parquet: cannot be read as Parquet");
}
