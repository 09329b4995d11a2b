#pragma once

#include <filesystem>

namespace gangway {

/// PEM files for connecting to a server over TLS. They are read again for each connection.
struct tls_files {
  std::filesystem::path authority;    ///< The only certificate authorities to trust; the system's by default.
  std::filesystem::path certificate;  ///< The client certificate, for a server that requires one.
  std::filesystem::path key;          ///< The certificate's private key, unless the certificate file has it too.
};

}  // namespace gangway
