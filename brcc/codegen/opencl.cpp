#include "codegen/opencl.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include "codegen/printer.h"
#include "codegen/program.h"
#include "ir/launch.h"

namespace brcc::codegen {
namespace {

using llvm::formatv;

/// The argument block as a struct. What the kernel does not read is padding.
std::string printBlock(const std::string& name, const Printer& printer, uint64_t size) {
  std::string text = "typedef struct __attribute__((aligned(8))) {\n";
  uint64_t end = 0;
  const auto padTo = [&](uint64_t offset) {
    if (offset > end) text += formatv("  uchar unused_{0}_[{1}];\n", end, offset - end);
  };
  for (const auto& [offset, argument] : printer.arguments()) {
    padTo(offset);
    text += formatv("  {0} {1};\n", typeName(argument->type), printer.memberName(*argument));
    end = offset + ir::bytesOf(argument->scalar());
  }
  padTo(size);
  return text + "} " + name + ";\n\n";
}

/// Statements that name the buffers, each of which is `source` with its number for {0}.
std::string nameBuffers(const ir::Function& function, Printer& printer, const char* source) {
  std::string text;
  for (const auto [i, buffer] : llvm::enumerate(function.buffers)) {
    text += formatv("  {0} {1} = ({0}){2};\n", printer.pointerType(*buffer),
                    printer.nameOf(*buffer), formatv(source, i));
  }
  return text;
}

/// All of an entry's definition that stands before its statements.
std::string printOpening(const EntryPoint& entry, Dialect dialect, Printer& printer) {
  const ir::Function& function = entry.function;
  if (dialect.isNative()) {
    // `static 1` says that the block can be read anywhere, so a load in a branch may leave a loop.
    return formatv(
        "void {0}(const {0}_args args[restrict static 1], global uchar* const* buffers, "
        "ulong begin, ulong end) {{\n{1}",
        entry.symbol, nameBuffers(function, printer, "buffers[{0}]"));
  }
  std::string buffers;
  for (const ir::Memory* buffer : function.buffers)
    buffers += formatv(", {0} {1}", printer.pointerType(*buffer), printer.nameOf(*buffer));
  if (entry.shape == EntryPoint::Shape::Element) {
    return formatv(
        "static __attribute__((always_inline))\nvoid {0}({0}_args* args{1}, ulong begin) {{\n",
        entry.symbol, buffers);
  }
  const std::string kernel =
      formatv("kernel void {0}({0}_args block{1}) {{\n  const {0}_args* args = &block;\n",
              entry.symbol, buffers);
  if (!dialect.isGpu()) {
    // Without the hint, Intel's driver takes five times as long, to vectorise across work-items.
    return formatv(
        "#ifdef BROOK_AS_STEP\n"
        "static __attribute__((noinline))\n"
        "void {0}(const {0}_args* args{1}, ulong begin, ulong end) {{\n"
        "#else\n__attribute__((vec_type_hint(float16)))\n"
        "{2}  ulong begin = get_global_id(0) * {3}, end = begin + {3};\n#endif\n",
        entry.symbol, buffers, kernel, printer.use(ir::LaunchValues(*function.context).grain()));
  }
  const auto& group = function.group;
  const std::string attribute =
      function.isGrouped() ? formatv("__attribute__((reqd_work_group_size({0}, {1}, {2})))\n",
                                     group[0], group[1], group[2])
                                 .str()
                           : "";
  if (entry.shape == EntryPoint::Shape::Whole) return attribute + kernel;
  return formatv("{0}kernel void {1}(BROOK_CHAIN_PARAMETERS) {{\n  BROOK_UNPACK({1}_args)\n{2}",
                 attribute, entry.symbol, nameBuffers(function, printer, "BROOK_BUFFER_{0}"));
}

std::string printEntry(const EntryPoint& entry, Dialect dialect, Library& library) {
  Printer printer(entry.function, dialect, library);
  printer.feed(entry.fed);
  const std::string body = printer.body();
  const std::string opening = printOpening(entry, dialect, printer);
  return printBlock(entry.symbol + "_args", printer, entry.function.blockSize) + opening + body +
         "}\n";
}

std::string printForDriver(const EntryPoint& entry, Dialect dialect, Library& library) {
  std::string kernel = printEntry(entry, dialect, library);
  const Needs needs = needsOf(entry.function);
  if (entry.withoutDoubles)
    kernel += "#else\n" + printEntry({entry.symbol, *entry.withoutDoubles}, dialect, library);
  if (needs.doubles) kernel = "#ifdef cl_khr_fp64\n" + kernel + "#endif\n";
  if (needs.longAtomics) kernel = "#ifdef BROOK_LONG_ATOMICS\n" + kernel + "#endif\n";

  if (entry.shape != EntryPoint::Shape::Whole)
    return formatv("#ifdef BROOK_ALONE_{0}\n{1}#endif\n", entry.symbol, kernel);

  // OpenCL 1.2 promises this much shared memory, and drivers take some of it for themselves.
  constexpr uint32_t kSureBytes = 32 * 1024;
  const bool mayBeRefused =
      dialect.isGpu() &&
      std::max(arrayBytes(entry.function, ir::Memory::Kind::Shared),
               arrayBytes(entry.function, ir::Memory::Kind::Private)) >= kSureBytes;
  // See Note [Kernels alone] in brook/abi.h.
  return formatv("#if {0} || defined(BROOK_ALONE_{1})\n{2}#endif\n",
                 mayBeRefused ? "defined(BROOK_EVERY_KERNEL)" : "!defined(BROOK_ALONE)",
                 entry.symbol, kernel);
}

}  // namespace

uint32_t arrayBytes(const ir::Function& function, ir::Memory::Kind kind) {
  llvm::DenseSet<const ir::Memory*> seen;
  uint64_t bytes = 0;
  ir::walk(function.body, [&](const ir::Instruction& instruction) {
    const ir::Memory* memory = instruction.memory;
    if (memory && memory->kind == kind && seen.insert(memory).second)
      bytes += llvm::alignTo(memory->count * memory->elementSize, 8);
  });
  return std::min<uint64_t>(bytes, UINT32_MAX);
}

Needs needsOf(const ir::Function& function) {
  Needs needs;
  const auto note = [&](const ir::Value* value) {
    needs.doubles |= value->scalar() == ir::Scalar::F64;
  };
  for (const ir::Instruction* instruction : function.body.body) ir::forEachUse(*instruction, note);
  for (const ir::Memory* buffer : function.buffers) {
    for (const ir::Memory::Field& field : buffer->fields)
      needs.doubles |= field.scalar == ir::Scalar::F64;
  }
  ir::walk(function.body, [&](const ir::Instruction& instruction) {
    const bool isAtomic = instruction.op == ir::Op::Atomic || instruction.op == ir::Op::AtomicLanes;
    needs.longAtomics |= isAtomic && ir::bitsOf(instruction.results[0]->scalar()) == 64;
  });
  return needs;
}

void Program::add(llvm::ArrayRef<EntryPoint> entries) {
  const auto print = dialect_.isNative() ? printEntry : printForDriver;
  for (const EntryPoint& entry : entries) entries_ += "\n" + print(entry, dialect_, library_);
}

void Program::add(const Program& other) {
  library_.absorb(other.library_);
  entries_ += other.entries_;
}

std::string printProgram(llvm::ArrayRef<EntryPoint> entries, Dialect dialect) {
  Program program(dialect);
  program.add(entries);
  return program.text();
}

}  // namespace brcc::codegen
