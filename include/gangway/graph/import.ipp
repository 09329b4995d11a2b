#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/formats/npy_array.hpp>
#include <gangway/graph/detail/import/edge_import.hpp>
#include <gangway/graph/detail/import/metis_import.hpp>
#include <gangway/graph/detail/io/input_stream.hpp>
#include <gangway/graph/detail/io/temp_file.hpp>
#include <gangway/graph/import.hpp>

namespace gangway::detail {

/// Rejects common unsupported formats, which would otherwise give a confusing error or a wrong graph.
inline void reject_unsupported_formats(std::string_view head, std::string_view name) {
  if (head.starts_with(npy_magic)) return;
  for (const std::string_view magic : {"\x1F\x8B", "PK\x03\x04", "BZh", "\xFD\x37zXZ", "\x28\xB5\x2F\xFD"}) {
    if (head.starts_with(magic)) fail(errc::bad_input, "{} is compressed: unpack it, or pipe it in unpacked", name);
  }
  head = without_byte_order_mark(head, name);
  if (head.find('\0') != std::string_view::npos) fail(errc::bad_input, "{} is neither text nor a .npy file", name);
  if (head.starts_with("%%MatrixMarket")) {
    fail(errc::bad_input,
         "{}:1: this is Matrix Market; remove that line and the row of sizes to import it as an edge list", name);
  }
}

/// The importers need random access, so a stream is first copied to a temporary file in `folder`.
inline input_file open_to_import(const std::filesystem::path& file, const std::filesystem::path& folder) {
  if (!is_stream(file)) return input_file{file};
  const std::string name = input_name(file);
  const descriptor stream = open_stream(file);
  temp_file copy{folder};
  for_each_block(stream, name, [&](std::string_view block) {
    if (copy.size() == 0 && block.size() >= npy_magic.size()) reject_unsupported_formats(block, name);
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
                         dataset_writer& writer) {
  if (format == import_options::file_format::npy) {
    import_npy(std::move(input), options, writer);
    return writer.commit("npy");
  }
  if (format == import_options::file_format::edge_list) {
    import_edge_list(std::move(input), options, writer);
    return writer.commit("edgelist");
  }
  if (options.renumber || options.nodes) {
    fail(errc::invalid_argument, "{} is a METIS graph, so it takes neither a node count nor renumbering", input.name());
  }
  metis_import{input, writer}.run();
  return writer.commit("metis");
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE dataset import_dataset(const std::filesystem::path& file, const std::filesystem::path& folder,
                                      const import_options& options) {
  using namespace detail;
  if (options.nodes && (*options.nodes < 1 || *options.nodes > max_graph_size || options.renumber)) {
    fail(errc::invalid_argument, "the node count ({}) must be from 1 to 2^56, and cannot be combined with renumbering",
         *options.nodes);
  }
  dataset_writer writer{folder, options.on_progress};
  writer.graph().name = is_stream(file) ? "graph" : file.stem().string();
  writer.graph().undirected = options.undirected;

  input_file input = open_to_import(file, folder);
  std::array<char, 256> buffer;
  const auto head = input.read(0, buffer);
  reject_unsupported_formats(head, input.name());
  const auto format = options.format.value_or(guess_format(file, head));
  try {
    return import_as(format, std::move(input), options, writer);
  } catch (const error& failure) {
    if (options.format || format == import_options::file_format::npy || failure.code() != errc::bad_input) throw;
    fail(errc::bad_input, "{} (no format was given, so it was read as {})", failure.what(),
         format == import_options::file_format::metis ? "METIS" : "an edge list");
  }
}

}  // namespace gangway
