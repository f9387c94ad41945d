// The members of brook::abi::Launch as values. See Note [Argument block] in brook/abi.h.
#pragma once

#include <cstddef>

#include "brook/abi.h"
#include "ir/ir.h"

namespace brcc::ir {

class LaunchValues {
public:
  explicit LaunchValues(Context& context) : context_(context) {}

  const Value* origin(unsigned axis) { return perAxis(offsetof(Launch, origin), "origin", axis); }
  const Value* size(unsigned axis) { return perAxis(offsetof(Launch, size), "size", axis); }
  const Value* extent(unsigned axis) { return perAxis(offsetof(Launch, extent), "extent", axis); }
  const Value* grain() { return context_.argument(Scalar::U64, offsetof(Launch, grain), "grain"); }
  const Value* foldPitch() {
    return context_.argument(Scalar::U64, offsetof(Launch, foldPitch), "fold_pitch");
  }
  const Value* foldStep() {
    return context_.argument(Scalar::U64, offsetof(Launch, foldStep), "fold_step");
  }
  const Value* foldRowStep() {
    return context_.argument(Scalar::U64, offsetof(Launch, foldRowStep), "fold_row_step");
  }
  const Value* foldRows() {
    return context_.argument(Scalar::U32, offsetof(Launch, foldRows), "fold_rows");
  }
  const Value* foldCount() {
    return context_.argument(Scalar::U32, offsetof(Launch, foldCount), "fold_count");
  }
  const Value* streamingStores() {
    return context_.argument(Scalar::U32, offsetof(Launch, streamingStores), "streaming_stores");
  }
  const Value* isPart() {
    return context_.argument(Scalar::U32, offsetof(Launch, isPart), "is_part");
  }

private:
  using Launch = brook::abi::Launch;

  const Value* perAxis(uint32_t offset, llvm::StringRef name, unsigned axis) {
    return context_.argument(Scalar::U32, offset + 4 * axis,
                             name + "_" + llvm::Twine("xyzw"[axis]));
  }

  Context& context_;
};

}  // namespace brcc::ir
