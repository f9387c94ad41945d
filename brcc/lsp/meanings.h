// What only the compiler's own checks can tell, for the kernels that parse.
#pragma once

#include <map>
#include <string>

#include "source/preprocessed_source.h"
#include "support/diagnostics.h"

namespace brcc::lsp {

struct Meanings {
  /// From a call, an operator or a construction to the name of the overload that it runs.
  std::map<Location, Location> callees;
  /// From the name of a variable to that of its type.
  std::map<Location, std::string> types;
};

Meanings findMeanings(const PreprocessedSource& source, Diagnostics& diagnostics);

}  // namespace brcc::lsp
