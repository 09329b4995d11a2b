// The flags of the graph subcommands: cut, lookup, partition and generate.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>

#include <gangway/graph/limits.hpp>
#include <gangway/lookup/partition_limit.hpp>

#include "flags.hpp"
#include "graph_commands.hpp"
#include "job_flags.hpp"

namespace cli {

inline void add_seed(CLI::App& flags, std::uint64_t& seed) {
  add_number<std::uint64_t>(flags, "--seed", seed, 0, std::numeric_limits<std::uint64_t>::max(),
                            "The same seed gives the same files (default 0)");
}

inline CLI::Option* add_folder(CLI::App& flags, const std::string& name, std::string& target, const std::string& help) {
  const auto reject_dash = [](const std::string& text) {
    return text == "-" ? "this is a folder, so it cannot be -" : "";
  };
  return add_text(flags, name, "DIR", target, help)->check(reject_dash);
}

inline constexpr const char* dataset_help = "A graph in DGL's chunked format: the folder of its metadata.json";
inline constexpr const char* parts_help = "Its partitioning: DGL's folder, or one file as gpmetis writes it, or -";

inline CLI::Option* add_parts_from(CLI::App& flags, std::optional<std::uint32_t>& first) {
  return add_number<std::uint32_t>(flags, "--parts-from", first, 0, 1,
                                   "Whether one file counts partitions from 0 or 1");
}

inline void add_checkpoint_flags(CLI::App& flags, std::string& folder, gangway::duration& interval) {
  auto* checkpoint = add_folder(flags, "--checkpoint", folder, "Save progress here, and resume from it");
  const auto store_interval = [&interval](const std::string& text) {
    interval = text == "0" ? gangway::duration{} : parse_seconds("--checkpoint-interval", text);
  };
  flags.add_option_function<std::string>("--checkpoint-interval", store_interval, "How often to save (default 10)")
      ->type_name("SECONDS")
      ->needs(checkpoint);
}

inline void add_cut(CLI::App& app, action& chosen) {
  const auto [flags, cut] = add<cut_command>(app, chosen, "cut", "Report the quality of a graph's partitioning");
  add_folder(flags, "--dataset", cut.dataset, dataset_help)->required();
  add_text(flags, "--parts", "PATH", cut.parts, parts_help)->required();
  add_parts_from(flags, cut.parts_from);
  flags.add_flag("--halos", cut.halos, "Also count halo nodes and the communication volume");
  flags.add_flag("--json", cut.json, "Print JSON instead of a table");
  add_checkpoint_flags(flags, cut.checkpoint, cut.checkpoint_interval);
  add_job_flags(flags, cut.job);
}

inline void check_lookup_flags(const lookup_command& lookup) {
  const bool from_book = !lookup.book.empty();
  if (!from_book && lookup.dataset.empty()) throw CLI::RequiredError{"--dataset with --parts, or --book,"};
  if (lookup.ids == "-" && (lookup.parts == "-" || lookup.book == "-")) {
    throw CLI::ValidationError{"only one file can be the standard input"};
  }
  if (from_book && (lookup.job.workers || lookup.job.asks_for_a_job())) {
    throw CLI::ValidationError{"--book is answered in one process, so it takes no job flags"};
  }
  if (lookup.print == "local" && !from_book) throw CLI::RequiresError{"--print local", "--book"};
  if (lookup.print == "shuffled" && from_book && !lookup.options.numbering) {
    throw CLI::RequiresError{"--print shuffled with --book", "--original-ids or --global-ids"};
  }
}

inline void add_id_flags(CLI::App& flags, gangway::lookup_file_options& options) {
  using enum gangway::id_numbering;
  auto* originals = flags.add_flag_callback(
      "--original-ids", [&options] { options.numbering = original; },
      "The list has the IDs of the files that were imported");
  flags
      .add_flag_callback(
          "--global-ids", [&options] { options.numbering = global; },
          "The list has the dataset's IDs, which count from 0 through all types")
      ->excludes(originals);
  add_text(flags, "--type", "NAME", options.type, "The type of the original IDs, if there are several")
      ->needs(originals);
  auto* header =
      flags.add_flag_callback("--header", [&options] { options.header = true; }, "The list's first line is a header");
  flags.add_flag_callback(
           "--no-header", [&options] { options.header = false; }, "The list's first line is an ID")
      ->excludes(header);
}

inline void add_lookup(CLI::App& app, action& chosen) {
  const auto [flags, lookup] = add<lookup_command>(app, chosen, "lookup", "Print the partition of each ID in a file");
  add_text(flags, "--ids", "FILE", lookup.ids, "One ID on each line, or a .npy file; - is the standard input")
      ->required();
  auto* dataset = add_folder(flags, "--dataset", lookup.dataset, dataset_help);
  auto* parts = add_text(flags, "--parts", "PATH", lookup.parts, parts_help);
  auto* book = add_text(flags, "--book", "FILE", lookup.book, "Or the partition config of DGL or of dispatch");
  dataset->needs(parts);
  book->excludes(dataset, parts);
  add_parts_from(flags, lookup.options.parts_from)->needs(parts);
  add_id_flags(flags, lookup.options);
  flags.add_flag("--edges", lookup.edges, "The IDs are of edges")->needs(book);
  flags.add_option("--print", lookup.print, "What to print for each ID; local needs --book")
      ->check(CLI::IsMember({"partition", "type", "shuffled", "local", "global", "original"}))
      ->type_name("");
  add_text(flags, "--out", "FILE", lookup.out, "Write to this file, atomically");
  add_job_flags(flags, lookup.job, [&command = lookup] { check_lookup_flags(command); });
}

inline void add_partition(CLI::App& app, action& chosen) {
  const auto [flags, partition] = add<partition_command>(
      app, chosen, "partition", "Divide a graph into balanced parts with few edges between them");
  gangway::multilevel_options& options = partition.options;
  add_folder(flags, "--dataset", partition.dataset, dataset_help)->required();
  add_text(flags, "--parts", "PATH", partition.parts, "The folder to write the partitioning to; - prints one list")
      ->required();
  add_number<std::uint32_t>(flags, "-k,--partitions", options.partitions, 1, gangway::max_partitions, "Partitions")
      ->required();
  flags.add_option("--method", partition.method, "How to choose the partitions (default multilevel)")
      ->check(CLI::IsMember({"multilevel", "random"}))
      ->type_name("");
  const auto store_imbalance = [&options](const std::string& text) {
    const auto fraction = parse_in_range(text, 0.0, gangway::max_imbalance);
    if (!fraction) throw CLI::ValidationError{"--imbalance", text + " is not a fraction from 0 to 1, such as 0.03"};
    options.imbalance = *fraction;
  };
  auto* imbalance = add_value(flags, "--imbalance", "FRACTION", store_imbalance,
                              "How far a partition may exceed the mean (default 0.03)");
  const auto store_balance = [&options](const std::string& list) {
    const auto items = list_items(list, ",");
    if (items.empty()) throw CLI::ValidationError{"--balance", "the value is empty"};
    options.balance.insert(options.balance.end(), items.begin(), items.end());
  };
  add_value(flags, "--balance", "edges,TYPE/FEATURE,...", store_balance,
            "Balance these too: the edges, or each class of a feature")
      ->trigger_on_parse();
  add_seed(flags, options.seed);
  add_checkpoint_flags(flags, partition.checkpoint, partition.checkpoint_interval);
  add_job_flags(flags, partition.job, [&given = partition, imbalance] {
    if (given.method != "random") return;
    if (imbalance->count() > 0 || !given.options.balance.empty() || !given.checkpoint.empty() || given.job.workers ||
        given.job.asks_for_a_job()) {
      throw CLI::ValidationError{"--method random takes no --imbalance, --balance, --checkpoint or job flags"};
    }
  });
}

inline void add_generate(CLI::App& app, action& chosen) {
  constexpr std::int64_t most = gangway::max_graph_size;
  const auto [flags, generate] =
      add<generate_command>(app, chosen, "generate", "Write a random graph, with or without structure");
  add_folder(flags, "--dataset", generate.dataset, "The folder to write the graph to")->required();
  add_number<std::int64_t>(flags, "--nodes", generate.nodes, 1, most, "Nodes of all types together")->required();
  add_number<std::int64_t>(flags, "--edges", generate.edges, 0, most, "Edges of all types together")->required();
  flags.add_option("--structure", generate.structure, "The kind of graph; only uniform has several types (default)")
      ->check(CLI::IsMember({"uniform", "geometric", "communities"}))
      ->type_name("");
  add_number(flags, "--chunks", generate.chunks, 1, gangway::max_generated_chunks,
             "Files for each edge type (default 4)");
  add_seed(flags, generate.seed);
}

}  // namespace cli
