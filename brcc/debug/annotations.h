// What a debugger is told about one entry point.
//
// Note [Observing]
// Lowering inlines every call and turns variables into values, and the bits of results depend on
// that: on which products are fused, and in which order a reduction joins. So the debugger's form
// is lowered in the same way, and only gains Observe instructions. One kind marks where a statement
// starts. The other stores a number in a copy of its variable, which has the layout of C and which
// nothing but the debugger reads. Calls appear as inlined frames.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "brook/abi.h"
#include "sema/type.h"
#include "support/location.h"

namespace brcc::debug {

/// A call, or a block in one. The first of an entry point is the entry point itself.
struct Scope {
  const Scope* parent;
  Location location;
  /// In full. Empty for a block.
  std::string function = {};
  /// The statement of the parent that makes the call.
  Location call = {};
};

/// The copy of a gather or a scatter, whose elements stay where they are.
struct StreamCopy {
  uint64_t address;
  /// In the order of the brackets.
  uint64_t counts[brook::abi::kMaxRank];
};

struct Copy {
  /// For a StreamCopy, that of an element.
  const sema::Type* type;
  /// The brackets of a StreamCopy, and otherwise 0.
  unsigned rank = 0;
  /// The bytes of a constant, which no event stores.
  std::string contents = {};
};

struct Variable {
  std::string name;
  Location location;
  const Scope* scope;
  const Copy* copy;
  /// Counts from 1, and is 0 for a local.
  unsigned parameter = 0;
};

/// The operands of an Observe are the number of its event, and for a store an offset and the bits.
/// With a memory, they are that number and an index, and the element's address is stored at 0.
struct Event {
  /// Of a statement.
  const Scope* scope = nullptr;
  Location location = {};
  /// Of a store.
  const Copy* copy = nullptr;
  unsigned bytes = 0;
};

struct Annotations {
  /// A variable holds a `half` or a `fixed` as a float, also inside a struct or an array.
  const sema::Type& typeOfCopy(const sema::Type& declared);

  std::deque<Scope> scopes;
  std::deque<Copy> copies;
  std::vector<Variable> variables;
  std::vector<Event> events;
  sema::TypeTable types;
};

/// The printer makes an Observe a call of this, with the event, the offset and the bits.
inline constexpr llvm::StringLiteral kObserverName = "brook_observe";

}  // namespace brcc::debug
