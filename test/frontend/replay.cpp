// Runs the fuzz target on files, without libFuzzer, so that every build keeps the target working.
// With --prefixes first, it also runs it on every prefix of each.
#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include "fuzz_target.h"

int main(int argc, char** argv) {
  const bool takesPrefixes = argc > 1 && llvm::StringRef(argv[1]) == "--prefixes";
  for (const char* path : llvm::ArrayRef(argv + (takesPrefixes ? 2 : 1), argv + argc)) {
    const auto file = llvm::MemoryBuffer::getFile(path);
    if (!file) {
      llvm::errs() << "cannot read " << path << ": " << file.getError().message() << '\n';
      return 1;
    }
    const llvm::StringRef text = (*file)->getBuffer();
    for (size_t size = takesPrefixes ? 0 : text.size(); size <= text.size(); ++size)
      LLVMFuzzerTestOneInput(text.bytes_begin(), size);
    llvm::outs() << "replayed " << path << '\n';
  }
  return 0;
}
