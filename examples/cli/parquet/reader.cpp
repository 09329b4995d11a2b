// The only difference between `gangway-parquet` and `gangway`: this registers the Parquet reader.
#include <gangway/graph/parquet.hpp>
