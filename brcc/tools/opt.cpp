// brcc-opt reads the IR as text, runs the passes that it is told to, and prints the result. It is
// for those who work on the compiler, and is not installed.
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/MemoryBuffer.h>

#include "ir/parse.h"
#include "ir/print.h"
#include "ir/verify.h"
#include "passes/pipeline.h"

namespace brcc {
namespace {

/// Those of AVX2.
constexpr unsigned kRegisterBytes = 16 * 32;

int fail(const llvm::Twine& message) {
  llvm::errs() << "brcc-opt: " << message << '\n';
  return 1;
}

int optimise(const std::string& input, llvm::ArrayRef<std::string> names,
             const passes::Target& target) {
  const auto text = llvm::MemoryBuffer::getFileOrSTDIN(input);
  if (!text) return fail("cannot read '" + input + "': " + text.getError().message());
  auto functions = ir::parse((*text)->getBuffer());
  if (!functions) return fail(input + ":" + llvm::toString(functions.takeError()));
  for (ir::ParsedFunction& parsed : *functions) {
    if (const auto fault = ir::verify(parsed.function))
      return fail("invalid IR in '" + parsed.function.name + "': " + *fault);
    for (const std::string& name : names) {
      if (!passes::runNamed(name, parsed.function, target))
        return fail("no pass that runs alone is called '" + name + "'");
    }
    ir::print(parsed.function, parsed.form, llvm::outs());
  }
  return 0;
}

}  // namespace
}  // namespace brcc

int main(int argc, char** argv) {
  namespace cl = llvm::cl;
  const llvm::InitLLVM process(argc, argv);
  cl::OptionCategory own("Options");
  cl::opt<std::string> input(cl::Positional, cl::desc("file.ir"), cl::init("-"), cl::cat(own));
  cl::list<std::string> passes("passes", cl::CommaSeparated,
                               cl::desc("The passes to run, in order"), cl::cat(own));
  cl::opt<unsigned> lanes("lanes", cl::init(1), cl::desc("The lanes of the target: 1, 4, 8 or 16"),
                          cl::cat(own));
  cl::opt<bool> fastMath("fast-math", cl::desc("As for brcc"), cl::cat(own));
  cl::HideUnrelatedOptions(own);
  cl::ParseCommandLineOptions(argc, argv, "Runs brcc's passes on the IR as text\n");
  if (!llvm::is_contained({1U, 4U, 8U, 16U}, lanes.getValue()))
    return brcc::fail("--lanes takes 1, 4, 8 or 16");
  return brcc::optimise(
      input, passes, {.lanes = lanes, .registerBytes = brcc::kRegisterBytes, .fastMath = fastMath});
}
