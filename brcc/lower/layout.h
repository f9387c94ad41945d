// Where a kernel finds its arguments: the plan of its argument block, and its buffers.
#pragma once

#include <memory>

#include "ir/builder.h"
#include "sema/tree.h"

namespace brcc::lower {

struct Updates;

/// The type that kernels compute with.
ir::Scalar valueScalar(sema::Scalar scalar);
/// The same for each leaf of a type.
std::vector<ir::Scalar> valueScalars(const sema::Type& type);

/// One number of an element.
struct Leaf {
  sema::Scalar scalar;
  uint32_t offset;
};

/// A value of any type is lowered to one IR value for each leaf, in this order.
std::vector<Leaf> leavesOf(const sema::Type& type);
size_t leafCount(const sema::Type& type);

// Note [Large aggregates]
// A value for each leaf would make the code of a copy as long as the type. So a large one is known
// by its place, is copied by loops, and where it does not change is not copied at all. An array in
// the element of a stream or in a constant is then indexed through a cut of the buffer or of the
// argument block, whose elements are single numbers.
bool isLarge(const sema::Type& type);
/// Whether it is or holds an array of several items.
bool hasArray(const sema::Type& type);

/// How far an item of an array lies from its first.
struct Step {
  /// A u32 that is in range.
  const ir::Value* count;
  uint32_t bytes;
};

using Coordinates = std::array<const ir::Value*, brook::abi::kMaxRank>;

/// A parameter of an entry point, declared or hidden.
struct Slot {
  std::string name;
  sema::Role role;
  const sema::Type* type;
  /// Null if it is hidden.
  const sema::Variable* variable;
  /// In the argument block.
  uint32_t offset;
  /// Null for a constant or an iterator.
  const ir::Memory* buffer;
  std::vector<Leaf> leaves;
  /// If it is large, a cut for each type of number that it stores.
  std::map<ir::Scalar, const ir::Memory*> cuts = {};
};

struct Layout {
  std::vector<Slot> slots;
  uint32_t blockSize = 0;
  /// The element of a fold's partial results.
  std::unique_ptr<sema::Type> partial;

  /// The first with that role, or null.
  const Slot* find(sema::Role role) const;
};

/// `reports` says whether it needs a Report buffer. `updates` is given if it is of kind Fold.
Layout layOut(const sema::Function& kernel, bool reports, const Updates* updates,
              const sema::TypeTable& types, ir::Context& context);

/// Whether it, or a kernel that it calls, has a `discard`.
bool discards(const sema::Function& function);
/// Whether it prints or asserts, and so needs a Report buffer in any mode.
bool reportsByItself(const sema::Function& function);

/// Reads and writes one parameter, converting between how it is stored and how kernels see it.
class SlotAccess {
public:
  SlotAccess(ir::Builder& builder, const Slot& slot) : b(builder), slot_(slot) {}

  ir::Values constant();
  const ir::Value* constant(unsigned field);
  ir::Values iteratorValue(const Coordinates& at);

  const ir::Value* extent(unsigned axis);
  /// Of a gather in a kernel that is checked. See Note [Footprints] in brook/abi.h.
  const ir::Value* isInFootprint(const ir::Value* coordinate, const ir::Value* position,
                                 unsigned axis);
  /// The index in the buffer of coordinates that are in range.
  const ir::Value* index(const Coordinates& at);
  std::vector<unsigned> allFields() const;
  ir::Values load(const ir::Value* index, llvm::ArrayRef<unsigned> fields);
  ir::Values load(const ir::Value* index) { return load(index, allFields()); }
  void store(const ir::Value* index, llvm::ArrayRef<unsigned> fields,
             llvm::ArrayRef<const ir::Value*> values);
  void store(const ir::Value* index, llvm::ArrayRef<const ir::Value*> values) {
    store(index, allFields(), values);
  }

  /// One number of a large element, that lies `steps` beyond a field. A constant's index is 0.
  struct Number {
    const ir::Memory* cut;
    const ir::Value* index;
  };
  Number locate(const ir::Value* index, unsigned field, llvm::ArrayRef<Step> steps);
  const ir::Value* load(const ir::Value* index, unsigned field, llvm::ArrayRef<Step> steps);
  void store(const ir::Value* index, unsigned field, llvm::ArrayRef<Step> steps,
             const ir::Value* value);

private:
  const ir::Value* argument(ir::Scalar scalar, size_t offset, const llvm::Twine& suffix);

  ir::Builder& b;
  const Slot& slot_;
};

/// A float in [0, 1] as a whole number in [0, most]. Values outside are clamped.
const ir::Value* toFixed(ir::Builder& b, const ir::Value* value, double most, ir::Scalar to);

}  // namespace brcc::lower
