// What is passed in a call, and how well it fits a parameter.
#pragma once

#include "sema/tree.h"

namespace brcc::sema {

/// One of the two is set. A brace list gets its type from the parameter.
struct Argument {
  const Expr* value = nullptr;
  const syntax::Expr* list = nullptr;
};

/// From best to worst. The first three are C++'s ranks, and hold for vectors of one width too.
enum class Fit : uint8_t {
  Exact,
  Promotion,
  Conversion,
  /// A scalar for a vector.
  Spread,
  SpreadAndConversion,
  Constructor,
  /// What only a call by name permits: another width of vector, or a number for an enum.
  Resize,
  None,
};

struct Match {
  Callee callee;
  /// One for each argument.
  std::vector<Fit> fits;
};

/// A gather, a scatter or an array, as a whole.
struct Indexable {
  const Type* element;
  /// 0 for anything else.
  unsigned rank;
};

bool isWholeStream(const Expr& expr);
Indexable indexableOf(const Expr& expr);
/// Its type, or its enum if it is an enumerator.
const Type* typeForOverloads(const Expr& expr);
/// What templates are deduced from. Null for a brace list.
std::vector<const Type*> typesOf(llvm::ArrayRef<Argument> arguments);

Fit fitOfNumbers(const Type& from, const Type& to);
/// For a parameter that refers to its argument: a gather, a scatter, a shared array or a vout.
/// Nothing for any other.
std::optional<Fit> fitByReference(const Variable& parameter, const Expr& given,
                                  const TypeTable& types);

}  // namespace brcc::sema
