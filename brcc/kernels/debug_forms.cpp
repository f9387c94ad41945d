#include "kernels/debug_forms.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include "codegen/embed.h"
#include "debug/dwarf.h"

namespace brcc {

DebugForms compileDebugForms(std::deque<CompiledKernel>& kernels,
                             llvm::ArrayRef<const codegen::Level*> levels, bool fastMath,
                             const Diagnostics& files) {
  std::deque<debug::Annotations> all;
  llvm::StringMap<const debug::Annotations*> annotations;
  std::vector<codegen::EntryPoint> entries;
  for (CompiledKernel& kernel : kernels) {
    for (const CompiledKernel::Entry& entry : kernel.entries()) {
      if (!entry.lowerAgain) continue;
      entries.push_back(kernel.compileForDebugger(entry, fastMath, all.emplace_back()));
      annotations[entry.symbol] = &all.back();
    }
  }
  DebugForms forms;
  if (entries.empty() || files.hasErrors()) return forms;

  const std::string declaration =
      "void " + debug::kObserverName.str() + "(unsigned, unsigned long, unsigned long);\n";
  // Without lanes, levels differ only in whether they fuse, and a lower one serves for those above.
  std::optional<bool> lastFused;
  for (const codegen::Level* level : levels) {
    if (std::exchange(lastFused, level->hasFma) == level->hasFma) continue;
    const codegen::Dialect dialect{codegen::Dialect::Form::Native, level->hasFma,
                                   level->vectorBytes};
    const std::string object = codegen::compileUnoptimized(
        declaration + codegen::printProgram(entries, dialect), *level, fastMath,
        [&](llvm::Module& module) { debug::describe(module, annotations, files); });
    const std::string prefix = "brook_debug_" + llvm::utohexstr(llvm::xxh3_64bits(object));
    forms.assemblies.push_back(codegen::embedObject(object, prefix));
    const size_t index = level - codegen::hostLevels().data();
    for (const codegen::EntryPoint& entry : entries)
      forms.functions[entry.symbol][index] = prefix + "_" + entry.symbol;
  }
  return forms;
}

}  // namespace brcc
