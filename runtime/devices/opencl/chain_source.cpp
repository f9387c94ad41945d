// Prints the OpenCL C of a ChainProgram.
#include <algorithm>
#include <set>

#include "base/element_type.h"
#include "base/fail.h"
#include "devices/opencl/chain_program.h"

namespace brook::detail {
namespace {

using abi::Role;

/// Calls `visit(parameter, slot)` for each that has a buffer.
void forEachBuffer(const abi::Kernel& kernel, const auto& visit) {
  unsigned slot = 0;
  for (const abi::Parameter& parameter : parametersOf(kernel))
    if (hasBuffer(parameter)) visit(parameter, slot++);
}

/// The part of a module's source that holds `symbol`, under another name.
std::string excerpt(const char* source, const char* symbol, const std::string& name) {
  return concat("#define BROOK_ALONE_", symbol, "\n#define ", symbol, " ", name, "\n#define ",
                symbol, "_args ", name, "_args\n", source, "\n#undef BROOK_ALONE_", symbol,
                "\n#undef ", symbol, "\n#undef ", symbol, "_args\n");
}

std::string functionOf(const abi::Kernel& kernel) { return concat("step_", kernel.digest); }

std::string unsignedOf(unsigned bytes) {
  return bytes == 1 ? "uchar" : bytes == 2 ? "ushort" : bytes == 4 ? "uint" : "ulong";
}

/// One number of the element at `index` of a buffer.
std::string inBuffer(uint64_t buffer, const abi::ElementType& type, Number number) {
  return concat("*(global ", unsignedOf(number.bytes), "*)(b", buffer, " + index * ", type.size,
                " + ", number.offset, ")");
}

}  // namespace

std::optional<unsigned> ChainProgram::valueIn(size_t step, unsigned slot, bool asInput) const {
  for (const Chain::Write& write : chain_.steps[step].writes)
    if (write.slot == slot && !asInput) return write.value;
  for (const auto [access, value] : chain_.steps[step].reads)
    if (access->slot == slot && (asInput || !access->isSeed)) return value;
  return std::nullopt;
}

std::string ChainProgram::head(const char* name) const {
  return concat("kernel void ", name, "(BROOK_CHAIN_PARAMETERS) {\n");
}

/// Statements that define `a<step>`.
std::string ChainProgram::unpack(size_t step, const std::string& type) const {
  const std::vector<unsigned>& words = steps_[step].words;
  std::string text =
      concat("  union { uint words[", words.size(), "]; ", type, " args; } u", step, " = {{");
  for (const unsigned word : words) text += concat("block.words[", word, "], ");
  return text + concat("}}; ", type, " a", step, " = u", step, ".args;");
}

/// For a slot that holds no value of the chain, or one in memory.
std::string ChainProgram::bufferFor(size_t step, unsigned slot) const {
  const std::optional<unsigned> value = valueIn(step, slot, false);
  const bool isInMemory = value && chain_.values[*value].isInMemory;
  return concat("(global void*)b", isInMemory                 ? values_[*value].place
                                   : chain_.steps[step].sweep ? bufferCount() - 1
                                                              : firstFoldBuffer_ + slot);
}

std::string ChainProgram::lanesKernel(const char* name, const std::string& foldFunction) const {
  // As in each kernel of this form, the hint spares a driver from vectorising it again.
  std::string text = "__attribute__((vec_type_hint(float16)))\n" + head(name);
  const auto function = [&](size_t step) {
    return chain_.steps[step].sweep ? functionOf(*steps_[step].kernel) : foldFunction;
  };
  for (size_t step = 0; step < steps_.size(); ++step)
    text += unpack(step, function(step) + "_args") + "\n";
  text += concat("  ulong tiles = (ulong)b", bufferCount() - 1,
                 " + get_global_id(0) * block.room * ", tileElementBytes_, R"(;
  ulong first = block.begin + get_global_id(0) * block.task, end = min(first + block.task, block.end);
  for (; first < end; first += block.tile) {
    ulong last = min(first + block.tile, end);
)");
  // A step indexes a whole stream, so it gets the address where that stream would start.
  for (size_t index = 0; index < values_.size(); ++index) {
    const auto [type, place] = values_[index];
    text += concat("    global uchar* v", index, " = ",
                   chain_.values[index].isInMemory ? concat("b", place)
                                                   : concat("(global uchar*)(tiles + block.room * ",
                                                            place, " - first * ", type->size, ")"),
                   ";\n");
  }
  for (size_t step = 0; step < steps_.size(); ++step) {
    std::string call = concat("    ", function(step), "(&a", step);
    forEachBuffer(*steps_[step].kernel, [&](const abi::Parameter& parameter, unsigned slot) {
      const std::optional<unsigned> value = valueIn(step, slot, false);
      call += ", " + (value ? concat("(global void*)v", *value) : bufferFor(step, slot));
      if (const Chain::Read* seed = chain_.steps[step].seedOf(slot); seed && value) {
        text += concat("    if (v", *value, " != v", seed->value, ") for (ulong i = first * ",
                       parameter.type->size, "; i < last * ", parameter.type->size, "; i++) v",
                       *value, "[i] = v", seed->value, "[i];\n");
      }
    });
    text += call + (chain_.steps[step].sweep
                        ? ", first, last);\n"
                        : ", (first - block.begin) / block.unit,"
                          " (last - block.begin + block.unit - 1) / block.unit);\n");
  }
  return text + "  }\n}\n";
}

std::string ChainProgram::numberOf(unsigned value, const abi::ElementType& type,
                                   Number number) const {
  return chain_.values[value].producer ? concat("v", value, "_", number.offset)
                                       : inBuffer(values_[value].place, type, number);
}

/// Statements that take the element at `index` through the maps. They store only at the end, since
/// a result may take the place of an input.
std::string ChainProgram::gpuElement() const {
  std::string text;
  std::string stores;
  for (size_t step = 0; step < steps_.size() && chain_.steps[step].sweep; ++step) {
    const abi::Kernel& kernel = *steps_[step].kernel;
    text += unpack(step, functionOf(kernel) + "_args") + "\n";
    std::string call = concat("  ", functionOf(kernel), "(&a", step);
    std::string results;
    uint64_t start = kernel.blockSize;
    forEachBuffer(kernel, [&](const abi::Parameter& parameter, unsigned slot) {
      call += ", " + bufferFor(step, slot);
      if (parameter.role != Role::Input && parameter.role != Role::Output) return;
      const std::optional<unsigned> in = valueIn(step, slot, true);
      const std::optional<unsigned> out = valueIn(step, slot, false);
      for (const Number number : numbersOf(*parameter.type)) {
        const std::string own = concat("*(", unsignedOf(number.bytes), "*)((uchar*)&a", step, " + ",
                                       start + number.offset, ")");
        if (in) text += concat("  ", own, " = ", numberOf(*in, *parameter.type, number), ";\n");
        if (parameter.role != Role::Output || !out) continue;
        const std::string name = numberOf(*out, *parameter.type, number);
        results += concat("  ", unsignedOf(number.bytes), " ", name, " = ", own, ";\n");
        if (chain_.values[*out].isInMemory)
          stores += concat("  ", inBuffer(values_[*out].place, *parameter.type, number), " = ",
                           name, ";\n");
      }
      start += roundUp(parameter.type->size, alignof(uint64_t));
    });
    text += call + ", index);\n" + results;
  }
  return text + stores;
}

/// The macros that the reduction's kernels expect.
std::string ChainProgram::gpuFeeds() const {
  const size_t last = steps_.size() - 1;
  std::string text =
      "static __attribute__((always_inline))\n"
      "ulong brook_fed(BROOK_CHAIN_PARAMETERS, uint slot, uint offset, ulong index) {\n" +
      gpuElement();
  std::string macros = "#define BROOK_UNPACK(type)" + unpack(last, "type") +
                       concat(" const type* args = &a", last, ";\n");
  forEachBuffer(*fold_, [&](const abi::Parameter& parameter, unsigned slot) {
    macros += concat("#define BROOK_BUFFER_", slot, " ", bufferFor(last, slot), "\n");
    if (parameter.role != Role::Input) return;
    const std::optional<unsigned> value = valueIn(last, slot, true);
    for (const Number number : numbersOf(*parameter.type)) {
      text += concat("  if (slot == ", slot, " && offset == ", number.offset, ") return ",
                     value ? numberOf(*value, *parameter.type, number)
                           : inBuffer(firstFoldBuffer_ + slot, *parameter.type, number),
                     ";\n");
    }
  });
  macros += "#define BROOK_FED(slot, offset, index) brook_fed(block";
  for (size_t buffer = 0; buffer < bufferCount(); ++buffer) macros += concat(", b", buffer);
  return text + "  return 0;\n}\n" + macros + ", slot, offset, index)\n";
}

std::string ChainProgram::source() const {
  std::string text = concat(
      "#define BROOK_ALONE\n#define BROOK_AS_STEP\n"
      "typedef struct __attribute__((aligned(8))) {\n  uchar launch[",
      sizeof(abi::Launch), "];\n  ulong begin, end, task, tile, room, unit;\n  uint words[",
      words_.size(),
      "];\n} brook_chain_block;\n#define BROOK_CHAIN_PARAMETERS brook_chain_block block");
  for (size_t buffer = 0; buffer < bufferCount(); ++buffer)
    text += concat(", global uchar* b", buffer);
  text += "\n";

  const auto excerptOf = [&](const abi::Kernel& kernel, const abi::Entry& entry,
                             const std::string& name) {
    return isGpuForm_ ? excerpt(kernel.module->gpuSource, entry.gpu.step, name)
                      : excerpt(kernel.module->lanesSource, entry.name, name);
  };
  std::set<abi::Digest> defined;
  for (const Step& step : steps_) {
    if (step.kernel != fold_ && defined.insert(step.kernel->digest).second)
      text += excerptOf(*step.kernel, step.kernel->main, functionOf(*step.kernel));
  }
  if (!fold_ && !isGpuForm_) return text + lanesKernel(kChainMain, "");
  if (!fold_) {
    return text + head(kChainMain) +
           "  ulong index = get_global_id(0);\n  if (index >= block.end) return;\n" + gpuElement() +
           "}\n";
  }

  if (isGpuForm_) text += gpuFeeds();
  for (const auto& [entry, name] :
       {std::pair(&fold_->main, kChainMain), {&fold_->helper, kChainHelper}}) {
    if (!(isGpuForm_ ? entry->gpu.step : entry->name)) continue;
    const std::string function = isGpuForm_ ? name : concat(name, "_fold");
    text += excerptOf(*fold_, *entry, function) + (isGpuForm_ ? "" : lanesKernel(name, function));
  }
  return text;
}

}  // namespace brook::detail
