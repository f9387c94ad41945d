// An OpenCL C program that is printed piece by piece. Defined in opencl.cpp.
#pragma once

#include "codegen/library.h"
#include "codegen/opencl.h"

namespace brcc::codegen {

/// It holds only text, so it may outlive the IR of its entries.
class Program {
public:
  explicit Program(Dialect dialect) : dialect_(dialect), library_(dialect) {}

  void add(llvm::ArrayRef<EntryPoint> entries);
  /// Adds the entries of another program of this dialect.
  void add(const Program& other);
  std::string text() const { return library_.definitions() + entries_; }

private:
  Dialect dialect_;
  Library library_;
  std::string entries_;
};

}  // namespace brcc::codegen
