// Lets the command read compressed graph files.
#include <gangway/graph/archive.hpp>
