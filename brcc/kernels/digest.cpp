#include "kernels/digest.h"

#include <llvm/Support/xxhash.h>

#include "sema/analyzer.h"

namespace brcc {

brook::abi::Digest digestOf(const CompiledKernel& kernel, std::vector<codegen::EntryPoint> forGpu,
                            llvm::StringRef settings) {
  std::string text;
  llvm::raw_string_ostream out(text);
  out << settings << '\n' << sema::displayName(kernel.function()) << '\n';
  for (const lower::Slot& slot : kernel.layout().slots) {
    out << slot.name << ' ' << static_cast<unsigned>(slot.role) << ' ' << slot.type->name;
    for (const brook::abi::Field& field : sema::fieldsOf(*slot.type))
      out << ' ' << static_cast<unsigned>(field.scalar) << 'x' << +field.width << '@'
          << field.offset;
    out << '\n';
  }
  for (const lower::Site* site : kernel.sites()) {
    for (const sema::Piece& piece : site->pieces) out << piece.text << piece.conversion << '\n';
  }
  // The lean forms follow from the others.
  forGpu.resize(kernel.entries().size());
  // A symbol holds the kernel's place in the file.
  for (codegen::EntryPoint& entry : forGpu) entry.symbol = "entry";
  out << codegen::printProgram(forGpu, {codegen::Dialect::Form::Gpu});
  return llvm::xxh3_64bits(text);
}

}  // namespace brcc
