// One Brook file, from its text to the C++ files for it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "driver/cache.h"
#include "driver/options.h"
#include "driver/output_files.h"

namespace brcc {

struct Translation {
  /// `x.cpp`, or `x.hpp` for a file of prototypes. Absent if the options ask for no files.
  std::optional<OutputFile> code;
  /// Absent also where it would replace or hide a header of the user's.
  std::optional<OutputFile> header;
  std::optional<OutputFile> openCl;
  std::optional<OutputFile> depfile;
  /// The kernels' object, for a part of a program. `code` then only declares their descriptors.
  std::optional<OutputFile> kernels;

  std::vector<OutputFile> files() const;
};

// Note [Two halves]
// For a program that brcc links, it compiles the kernels and their descriptors to an object itself.
// What is left for the C++ compiler does not depend on the kernels' bodies. So the two halves are
// compiled side by side, and an edit to one leaves the other in the cache.
struct ProgramPart {
  /// Unique in the program.
  unsigned number;
  /// With a cache, an unchanged file is only preprocessed. May be null.
  const Cache* cache;
  /// Given only if no other file of the program can have kernels. Then it may get the host code
  /// early, before that is known to be free of errors. See Note [Stubs and names].
  std::function<void(const OutputFile&)> takeHostCode;
};

/// Prints the listing if one is asked for, but writes no files. Their names start with `prefix`.
/// Returns nothing after an error.
std::optional<Translation> translate(const std::string& path, const std::string& prefix,
                                     const Options& options, Diagnostics& diagnostics,
                                     const ProgramPart* part = nullptr);

/// The bytes of an object, from the C++ of descriptors. `name` is for the error.
std::optional<std::string> compileKernels(llvm::StringRef text, llvm::StringRef name,
                                          const Options& options, Diagnostics& diagnostics);

/// `dir/x` for `dir/x.br`.
std::string defaultPrefix(llvm::StringRef path);

}  // namespace brcc
