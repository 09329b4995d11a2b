#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/io/input_file.hpp>

namespace gangway::detail {

/// Reads one of DGL's tensor files whose tensors are lists of integers: `orig_nids.dgl` or `orig_eids.dgl`.
class dgl_id_file {
 public:
  explicit dgl_id_file(const std::filesystem::path& path);

  const std::string& name() const { return file_.name(); }

  /// Throws unless the tensor `key` has exactly as many IDs as `ids`.
  void read(const std::string& key, std::span<std::int64_t> ids) const;

 private:
  struct tensor {
    std::uint64_t offset, count, width;
  };

  void take(std::span<char> bytes);
  std::uint64_t take_number(std::size_t width = 8);
  tensor take_tensor();
  [[noreturn]] void reject(std::string_view why) const;

  input_file file_;
  std::uint64_t next_ = 0;
  std::map<std::string, tensor> tensors_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/dgl_id_file.ipp>
#endif
