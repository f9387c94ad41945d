// Describes the types of kernels as C++ would: a vector is a struct of x, y, z and w.
#pragma once

#include <llvm/IR/DIBuilder.h>

#include "debug/annotations.h"

namespace brcc::debug {

class DwarfTypes {
public:
  explicit DwarfTypes(llvm::DIBuilder& builder) : builder_(builder) {}

  llvm::DIType* of(const Copy& copy);

private:
  llvm::DIType* of(const sema::Type& type);
  llvm::DIType* scalar(sema::Scalar scalar);
  llvm::DIType* array(const sema::Type& type);
  llvm::DIType* record(const sema::Type& type);

  llvm::DIBuilder& builder_;
  llvm::DenseMap<const sema::Type*, llvm::DIType*> known_;
};

}  // namespace brcc::debug
