// Takes the index of an access to a stream apart again, into a coordinate for each axis.
//
// Lowering always writes an index as offset + w * pitch + z * pitch + y * pitch + x, where the
// offset and the pitches are the members of one View. So the axes are still there to be read, and
// the passes that only move an index about need not know of them.
#pragma once

#include <llvm/ADT/MapVector.h>

#include <optional>

#include "brook/abi.h"
#include "ir/builder.h"

namespace brcc::analysis {

struct Coordinates {
  const ir::Value* offset = nullptr;
  /// Each is a u32, or null if it is 0.
  std::array<const ir::Value*, brook::abi::kMaxRank> at{};
  /// Null for x, and where the coordinate is.
  std::array<const ir::Value*, brook::abi::kMaxRank> pitch{};

  const ir::Value* extent(ir::Context& context, unsigned axis) const;
  const ir::Value* index(ir::Builder& b) const;
};

/// Nothing for an array, or for a buffer that is not indexed through its View.
std::optional<Coordinates> coordinatesOf(const ir::Instruction& access, ir::Context& context);

/// A coordinate, which may be null, as it was before it was limited to the last of `extent`.
const ir::Value* withoutClamp(const ir::Value* x, const ir::Value* extent);

/// The element of an input or an output that belongs to the instance.
struct OwnElement : Coordinates {
  /// The extents that an input is resized from along x and y. Null for an output.
  const ir::Value* width = nullptr;
  const ir::Value* height = nullptr;
};

/// The loads and stores of such elements in a function that is not scheduled yet, in order.
using OwnElements = llvm::MapVector<const ir::Instruction*, OwnElement>;
OwnElements findOwnElements(const ir::Function& function);

}  // namespace brcc::analysis
