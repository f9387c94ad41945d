// Follows the namespaces of a file while it is outlined.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "source/token.h"
#include "support/namespaces.h"

namespace brcc {

/// The namespaces and linkage specifications around a token.
struct Nesting {
  /// An unnamed namespace adds nothing to it.
  std::string space;
  /// C++ that leads here from file scope, and back.
  std::string opening;
  std::string closing;
  bool isUnnamed = false;
  unsigned depth = 0;

  bool isInNamespace() const { return isUnnamed || !space.empty(); }
  /// What puts `text`, which is meant for file scope, at this place.
  std::string escape(const std::string& text) const;
  /// What puts `text`, which is meant for this place, at file scope.
  std::string enclose(const std::string& text) const;
};

/// A `using` of a name or of a namespace, or an alias of a namespace: the tokens [first, last).
struct ImportRange {
  size_t first;
  size_t last;
  /// Nothing for a namespace that only system headers declare.
  std::optional<Import> import;
};

class Nestings {
public:
  /// If a namespace or a linkage specification opens or closes at `index`, or an import stands
  /// there, notes that and gives the index after it. `from` is the viewpoint there.
  std::optional<size_t> read(const TokenView& tokens, size_t index, const Viewpoint& from,
                             Namespaces& namespaces);

  const Nesting& at(size_t token) const { return std::prev(byStart_.upper_bound(token))->second; }
  /// The first that has this space, or file scope.
  const Nesting& ofSpace(llvm::StringRef space) const;
  const std::vector<ImportRange>& imports() const { return imports_; }

private:
  std::optional<size_t> readNamespace(const TokenView& tokens, size_t first, const Viewpoint& from,
                                      Namespaces& namespaces);
  size_t open(const TokenView& tokens, size_t first, size_t brace, Nesting inner);
  size_t addImport(ImportRange range, Namespaces& namespaces);

  /// By the first token that each holds for.
  std::map<size_t, Nesting> byStart_ = {{0, {}}};
  /// The first token of each open block, and its closing brace.
  std::vector<std::pair<size_t, size_t>> open_;
  std::vector<ImportRange> imports_;
};

/// The index after a name that may be qualified, or `first` if none starts there.
size_t afterQualifiedName(const TokenView& tokens, size_t first);
/// The tokens [first, last) without spaces.
std::string joinTokens(const TokenView& tokens, size_t first, size_t last);

}  // namespace brcc
