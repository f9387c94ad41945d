// C++'s rules for finding a name through namespaces, for the parser, sema and the host's rewriter.
//
// Each of those keeps its names in one flat table, written in full: "sim::Body". A *space* is what
// such a name starts with: "sim::", or nothing at file scope. A struct's members have one too.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include <optional>
#include <string>
#include <vector>

namespace brcc {

/// "Body" and "sim::" for "sim::Body".
llvm::StringRef unqualified(llvm::StringRef name);
llvm::StringRef spaceOf(llvm::StringRef name);

/// `using namespace sim;`, `using sim::Body;` or `namespace s = sim;`.
struct Import {
  /// Where it stands.
  std::string space;
  /// The one name that it brings in, or nothing if it brings in all.
  std::string alias;
  /// What the alias stands for, or else a space.
  std::string target;
  /// The first of KernelSource::declarations that follows it.
  size_t firstDeclaration = 0;
};

/// The place where a name is written.
struct Viewpoint {
  std::string space;
  size_t declaration = SIZE_MAX;
  /// The code of <brook/math.h> and its like sees none of the program's names.
  bool isLibrarys = false;
  /// Those inside a kernel.
  std::vector<Import> imports = {};
};

class Namespaces {
public:
  using Exists = llvm::function_ref<bool(llvm::StringRef)>;

  struct Found {
    llvm::SmallVector<std::string, 1> names;
    /// Whether the first is declared right in the space that was searched, and not imported.
    bool isOwn = false;
  };

  void declare(llvm::StringRef name) { names_.insert(name); }
  void add(Import import) { imports_[import.space].push_back(std::move(import)); }

  /// Each gives nothing if the namespace is not the file's own, as `std` is not.
  std::optional<Import> importAll(llvm::StringRef written, const Viewpoint& from) const;
  std::optional<Import> importOne(llvm::StringRef written, const Viewpoint& from) const;
  std::optional<Import> rename(llvm::StringRef alias, llvm::StringRef written,
                               const Viewpoint& from) const;

  /// What a name can mean in the innermost space where it means anything.
  Found find(llvm::StringRef written, const Viewpoint& from, Exists exists) const;

private:
  class Search;

  llvm::StringSet<> names_;
  /// By the space in which they stand.
  llvm::StringMap<std::vector<Import>> imports_;
};

}  // namespace brcc
