#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/import.hpp>

namespace gangway::detail {

/// Refuses what people may well try, but which would otherwise get a puzzling message or a wrong graph.
inline void refuse_other_formats(std::string_view head, std::string_view name) {
  if (head.starts_with(npy_magic)) return;
  for (const std::string_view magic : {"\x1F\x8B", "PK\x03\x04", "BZh", "\xFD\x37zXZ", "\x28\xB5\x2F\xFD"}) {
    if (head.starts_with(magic)) fail(errc::bad_input, "{} is compressed: unpack it, or pipe it in unpacked", name);
  }
  head = without_byte_order_mark(head, name);
  if (head.find('\0') != std::string_view::npos) fail(errc::bad_input, "{} is neither text nor a .npy file", name);
  if (head.starts_with("%%MatrixMarket")) {
    fail(errc::bad_input, "{}:1: this is Matrix Market. Without that line and its row of sizes, it is an edge list",
         name);
  }
}

/// The readers go back and forth, so a stream is first copied into `folder`.
inline input_file open_to_import(const std::filesystem::path& file, const std::filesystem::path& folder) {
  if (!is_stream(file)) return input_file{file};
  const std::string name = input_name(file);
  const descriptor stream = open_stream(file);
  temp_file copy{folder};
  for_each_block(stream, name, [&](std::string_view block) {
    if (copy.size() == 0 && block.size() >= npy_magic.size()) refuse_other_formats(block, name);
    copy.append(block);
  });
  return copy.open(name);
}

inline import_options::file_format guess_format(const std::filesystem::path& file, std::string_view head) {
  using enum import_options::file_format;
  const auto extension = lower_case(file.extension().native());
  if (head.starts_with(npy_magic) || extension == ".npy") return npy;
  return extension == ".graph" || extension == ".mgraph" || extension == ".metis" ? metis : edge_list;
}

inline dataset import_as(import_options::file_format format, input_file input, const import_options& options,
                         dataset_writer& draft) {
  if (format == import_options::file_format::npy) {
    import_npy(std::move(input), options, draft);
    return draft.commit("npy");
  }
  if (format == import_options::file_format::edge_list) {
    import_edge_list(std::move(input), options, draft);
    return draft.commit("edgelist");
  }
  if (options.renumber || options.nodes) {
    fail(errc::invalid_argument, "{} is a METIS graph, which numbers and counts its own nodes", input.name());
  }
  metis_import{input, draft}.run();
  return draft.commit("metis");
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE dataset import_dataset(const std::filesystem::path& file, const std::filesystem::path& folder,
                                      const import_options& options) {
  using namespace detail;
  if (options.nodes && (*options.nodes < 1 || *options.nodes > largest_graph || options.renumber)) {
    fail(errc::invalid_argument, "a count of nodes is from 1 to 2^56, and rules out renumbering");
  }
  dataset_writer draft{folder, options.on_progress};
  draft.graph().name = is_stream(file) ? "graph" : file.stem().string();
  draft.graph().undirected = options.undirected;

  input_file input = open_to_import(file, folder);
  std::array<char, 256> buffer;
  const auto head = input.read(0, buffer);
  refuse_other_formats(head, input.name());
  const auto format = options.format.value_or(guess_format(file, head));
  try {
    return import_as(format, std::move(input), options, draft);
  } catch (const error& failure) {
    if (options.format || format == import_options::file_format::npy || failure.code() != errc::bad_input) throw;
    fail(errc::bad_input, "{} (no format was given, so it was read as {})", failure.what(),
         format == import_options::file_format::metis ? "METIS" : "an edge list");
  }
}

}  // namespace gangway
