#include <algorithm>
#include <cstdio>
#include <string_view>

#include <gangway/graph/import.hpp>

#include "cut_table.hpp"
#include "import_command.hpp"
#include "parquet/exec_parquet_cli.hpp"
#include "progress_line.hpp"

namespace cli {
namespace {

namespace gw = gangway;

template <class Type>
void print_type(const Type& type, std::string_view noun) {
  std::string features;
  for (const auto& feature : type.features) features += (features.empty() ? ", with " : ", ") + feature.name;
  fmt::print(stderr, "  {}: {}{}\n", type.name, count_with_noun(type.count, noun), features);
}

void print_summary(const gw::dataset& graph, const std::string& folder) {
  fmt::print(stderr, "Wrote {} and {} to {}\n", count_with_noun(graph.nodes(), "node"),
             count_with_noun(graph.edges(), "edge"), folder);
  const bool is_simple = graph.node_types.size() == 1 && graph.edge_types.size() == 1 &&
                         graph.node_types[0].features.empty() && graph.edge_types[0].features.empty();
  if (!is_simple) {
    for (const auto& type : graph.node_types) print_type(type, "node");
    for (const auto& type : graph.edge_types) print_type(type, "edge");
  }
  for (const auto& type : graph.node_types) {
    if (type.original_ids.empty()) continue;
    fmt::print(stderr, "The nodes{} were renumbered; {} has their old IDs\n",
               graph.node_types.size() == 1 ? "" : " of type " + type.name, type.original_ids.string());
  }
}

bool can_be_read_again(const std::filesystem::path& file) {
  std::error_code ignored;
  return file.empty() || (file != "-" && (is_regular_file(file, ignored) || is_directory(file, ignored)));
}

gw::dataset import_with_progress(const import_command& given) {
  progress_line line;
  gw::import_options options = given.options;
  options.on_progress = line.callback();
  options.on_warning = [&](std::string_view text) {
    line.erase();
    fmt::print(stderr, "gangway: warning: {}\n", text);
  };
  return gw::import_dataset(given.files, given.dataset, options);
}

}  // namespace

int import_command::run() const {
  if (options.format == gw::import_options::file_format::parquet) exec_parquet_cli();
  try {
    print_summary(import_with_progress(*this), dataset);
    return 0;
  } catch (const gw::error& failure) {
    // Only opening the files, which may lie in folders and archives, shows that one is Parquet.
    const bool needs_arrow = std::string_view{failure.what()}.find("without Arrow") != std::string_view::npos;
    if (failure.code() != gw::errc::unsupported || !needs_arrow || options.format) throw;
    if (!std::ranges::all_of(files, can_be_read_again) || !can_be_read_again(options.ids)) {
      throw gw::error{gw::errc::bad_input, "to import Parquet together with a pipe, give --format parquet"};
    }
    exec_parquet_cli();
    throw;
  }
}

}  // namespace cli
