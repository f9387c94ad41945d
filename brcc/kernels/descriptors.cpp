#include "kernels/descriptors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/xxhash.h>

#include "sema/analyzer.h"

namespace brcc {
namespace {

using llvm::formatv;
using sema::Role;
using Use = CompiledKernel::Use;

constexpr const char* kRoleNames[] = {
    "Constant",    "Input",     "Iterator", "Output", "Gather",     "Scatter",     "Vout",
    "Accumulator", "Survivors", "Cursors",  "Report", "PartialsIn", "PartialsOut", "Vacancies"};
constexpr const char* kScalarNames[] = {"Bool",   "Char",  "UChar",      "Short", "UShort",
                                        "Int",    "UInt",  "Long",       "ULong", "Float",
                                        "Double", "Fixed", "ShortFixed", "Half"};

constexpr const char* kNativeDeclaration =
    R"(extern "C" __attribute__((visibility("hidden"))) ::brook::abi::NativeFunction )";

std::string quoted(llvm::StringRef text) {
  std::string escaped;
  llvm::raw_string_ostream(escaped).write_escaped(text);
  // Compilers warn of what looks like a trigraph.
  return '"' + llvm::join(llvm::split(escaped, '?'), "\\?") + '"';
}

/// Generated code holds no parenthesis followed by this word.
std::string raw(llvm::StringRef text) { return "R\"brook(\n" + text.str() + ")brook\""; }

std::string braced(const std::array<uint32_t, 3>& group) {
  return formatv("{{{0}, {1}, {2}}", group[0], group[1], group[2]);
}

llvm::StringRef accumulationOf(const CompiledKernel& kernel, const lower::Slot& slot) {
  const auto found = kernel.accumulated().find(slot.buffer);
  if (found == kernel.accumulated().end()) return "None";
  switch (found->second) {
  case ir::AtomicKind::Min: return "Min";
  case ir::AtomicKind::Max: return "Max";
  case ir::AtomicKind::And: return "And";
  case ir::AtomicKind::Or: return "Or";
  default: return "Add";
  }
}

std::vector<std::string> nativeSymbols(const CompiledKernel& kernel) {
  std::vector<std::string> symbols;
  for (const CompiledKernel::Entry& entry : kernel.entries()) symbols.push_back(entry.symbol);
  if (!kernel.accumulated().empty()) symbols.push_back(kernel.exclusiveSymbol());
  return symbols;
}

std::string debugFunctions(const DebugForms& forms, const std::string& symbol) {
  const auto found = forms.functions.find(symbol);
  if (found == forms.functions.end()) return "";
  std::string list;
  for (const std::string& function : found->second)
    list += (function.empty() ? "nullptr" : function) + ", ";
  return list;
}

void printDebugForms(const DebugForms& forms, llvm::raw_ostream& out) {
  for (const std::string& assembly : forms.assemblies) out << "__asm__(" << raw(assembly) << ");\n";
  for (const auto& [symbol, functions] : forms.functions) {
    for (const std::string& function : functions) {
      if (!function.empty()) out << kNativeDeclaration << function << ";\n";
    }
  }
}

/// An entry's machine code at each level. Empty where there is none.
std::vector<std::string> functionsOf(const CompiledModule& module, const CompiledKernel& kernel,
                                     const std::string& symbol) {
  std::vector<std::string> functions;
  for (const std::string& stem : module.kernels.at(kernel.id()).stems)
    functions.push_back(stem.empty() ? "" : stem + symbol.substr(kernel.stem().size()));
  return functions;
}

class DescriptorPrinter {
public:
  DescriptorPrinter(const CompiledModule& module, const Diagnostics& files, llvm::raw_ostream& out)
      : module_(module), files_(files), out_(out) {}

  void kernel(const CompiledKernel& kernel) {
    std::string parameters;
    for (const lower::Slot& slot : kernel.layout().slots) {
      parameters +=
          formatv("    {{{0}, Role::{1}, {2}, {3}, &{4}, {5}, Accumulation::{6}, {7}},\n",
                  quoted(slot.name), kRoleNames[static_cast<size_t>(slot.role)], kernel.reads(slot),
                  slot.variable ? slot.variable->sizes.size() : 0, type(*slot.type), slot.offset,
                  accumulationOf(kernel, slot), footprint(kernel, slot));
    }
    const std::string reports = sites(kernel);
    const CompiledKernel::Entry* main = kernel.entry(Use::Main);
    const codegen::Needs needs = main ? codegen::needsOf(main->forGpu) : codegen::Needs();
    const char* kind = kernel.entry(Use::Join)               ? "Fold"
                       : kernel.function().isReduce          ? "Reduce"
                       : kernel.layout().find(Role::Cursors) ? "Push"
                                                             : "Map";
    out_ << formatv("constexpr Parameter {0}_parameters[] = {{\n{1}};\n", kernel.id(), parameters);
    out_ << formatv(
        "[[maybe_unused]] constexpr Kernel {0} = {{\n"
        "    &module_data, {1}, {11:x}u, KernelKind::{2}, {3}, {4}, {5}, {12}, {6}, {7},\n"
        "    {0}_parameters,\n"
        "    {8},\n    {9},\n    {10},\n    {13},\n    {14},\n    {15}, {16}u};\n",
        kernel.id(), quoted(sema::displayName(kernel.function())), kind, kernel.usesPosition(),
        needs.doubles, needs.longAtomics, kernel.layout().blockSize, kernel.layout().slots.size(),
        entry(kernel, Use::Main), entry(kernel, Use::Helper), reports,
        module_.kernels.at(kernel.id()).digest, module_.isChecked, entry(kernel, Use::Join),
        entry(kernel, Use::InOrder),
        kernel.refusal().empty() ? "nullptr" : quoted(kernel.refusal()),
        main ? std::min<uint64_t>(analysis::workOf(main->forCpu), UINT32_MAX) : 0);
  }

private:
  /// Prints the tables, and gives the members of the kernel that refer to them.
  std::string sites(const CompiledKernel& kernel) {
    if (kernel.sites().empty()) return "0, nullptr, false";
    std::string pieces;
    std::string sites;
    size_t pieceCount = 0;
    for (const lower::Site* site : kernel.sites()) {
      sites += formatv("    {{{0}, {1}, {2}u, {3}, {4}_pieces + {5}},\n",
                       quoted(files_.fileName(site->location.file)), site->location.line,
                       site->stream, site->pieces.size(), kernel.id(), pieceCount);
      pieceCount += site->pieces.size();
      for (const sema::Piece& piece : site->pieces) {
        pieces += formatv("    {{{0}, {1}, Scalar::{2}},\n", quoted(piece.text),
                          piece.conversion.empty() ? "nullptr" : quoted(piece.conversion),
                          kScalarNames[static_cast<size_t>(piece.scalar)]);
      }
    }
    out_ << formatv("constexpr Piece {0}_pieces[] = {{\n{1}};\n", kernel.id(), pieces);
    out_ << formatv("constexpr Site {0}_sites[] = {{\n{1}};\n", kernel.id(), sites);
    return formatv("{0}, {1}_sites, {2}", kernel.sites().size(), kernel.id(), kernel.prints());
  }

  /// Prints the tables, and gives the member of the parameter.
  std::string footprint(const CompiledKernel& kernel, const lower::Slot& slot) {
    const analysis::Footprint* footprint = kernel.footprint(slot);
    if (!footprint) return "nullptr";
    const std::string name = formatv("{0}_footprint{1}", kernel.id(), slot.offset);
    std::vector<brook::abi::Term> terms;
    std::string reaches;
    for (const auto& reach : llvm::ArrayRef(*footprint).take_front(slot.variable->sizes.size())) {
      const size_t first = terms.size();
      if (reach) {
        for (const auto* bound : {&reach->margin, &reach->low, &reach->high})
          bound->appendTo(terms);
      }
      reaches += formatv("{{{0}, {1}, {2}_terms + {3}}, ",
                         static_cast<uint32_t>(reach ? reach->scale * brook::abi::kScaleOne : 0),
                         terms.size() - first, name, first);
    }
    if (terms.empty()) return "nullptr";
    out_ << "constexpr Term " << name << "_terms[] = {";
    for (const auto [operation, scalar, number] : terms) {
      out_ << formatv("{{Term::Operation({0}), Scalar({1}), {2:e16}}, ",
                      static_cast<unsigned>(operation), static_cast<unsigned>(scalar), number);
    }
    out_ << formatv("};\nconstexpr Reach {0}[] = {{{1}};\n", name, reaches);
    return name;
  }

  std::string functions(const CompiledKernel& kernel, const std::string& symbol) const {
    std::string list;
    for (const std::string& function : functionsOf(module_, kernel, symbol))
      list += (function.empty() ? "nullptr" : function) + ", ";
    return list;
  }

  std::string entry(const CompiledKernel& kernel, Use use) const {
    const CompiledKernel::Entry* entry = kernel.entry(use);
    if (!entry) return "{}";
    const bool hasExclusive = use == Use::Main && !kernel.accumulated().empty();
    const std::string exclusive = hasExclusive ? functions(kernel, kernel.exclusiveSymbol()) : "";
    const auto named = [](const std::string& symbol) {
      return symbol.empty() ? "nullptr" : quoted(symbol);
    };
    const std::string gpu =
        formatv("{0}, {1}, {2}, {3}, {4}, {5}", entry->sharedBytes, entry->privateBytes,
                named(entry->leanSymbol), named(entry->denseSymbol), entry->denseWidth,
                named(entry->stepSymbol));
    return formatv("{{{0}, {1}, {2}, {{{3}}, {4}u, {5}, {{{6}}, {{{7}}, {{{8}}}",
                   quoted(entry->symbol), braced(entry->gpuGroup), braced(entry->forCpu.group),
                   functions(kernel, entry->symbol), std::min<uint64_t>(entry->cost, UINT32_MAX),
                   passes::preferredRows(entry->forCpu), exclusive, gpu,
                   debugFunctions(module_.debug, entry->symbol));
  }

  std::string type(const sema::Type& type) {
    const auto [known, isNew] = types_.try_emplace(&type, formatv("type{0}", types_.size()));
    if (!isNew) return known->second;
    const std::vector<brook::abi::Field> fields = sema::fieldsOf(type);
    out_ << "constexpr Field " << known->second << "_fields[] = {";
    for (const brook::abi::Field& field : fields) {
      out_ << formatv("{{Scalar::{0}, {1}, {2}}, ", kScalarNames[static_cast<size_t>(field.scalar)],
                      unsigned{field.width}, field.offset);
    }
    out_ << formatv("};\nconstexpr ElementType {0} = {{{1}, {2}, {3}, {0}_fields};\n",
                    known->second, quoted(type.name), type.size, fields.size());
    return known->second;
  }

  const CompiledModule& module_;
  const Diagnostics& files_;
  llvm::raw_ostream& out_;
  llvm::DenseMap<const sema::Type*, std::string> types_;
};

}  // namespace

std::string printDescriptors(llvm::StringRef scope, const CompiledModule& module,
                             llvm::ArrayRef<const CompiledKernel*> kernels,
                             const Diagnostics& files) {
  std::string text;
  llvm::raw_string_ostream out(text);
  for (const std::string& assembly : llvm::make_second_range(module.assemblies))
    out << "__asm__(" << raw(assembly) << ");\n";
  for (const CompiledKernel* kernel : kernels) {
    for (const std::string& symbol : nativeSymbols(*kernel)) {
      for (const std::string& function : functionsOf(module, *kernel, symbol)) {
        if (!function.empty()) out << kNativeDeclaration << function << ";\n";
      }
    }
  }
  printDebugForms(module.debug, out);
  out << formatv("\nnamespace {0} {{\nusing namespace ::brook::abi;\n", scope);
  out << formatv("constexpr Module module_data = {{{0}, {1:x}u, {2}, {3}, {4}};\n",
                 brook::abi::kVersion,
                 llvm::xxh3_64bits(module.gpuSource + module.lanesSource) + module.fastMath,
                 raw(module.gpuSource), raw(module.lanesSource), module.fastMath);
  // With this priority it runs after the destructors of the program's statics, which may make
  // calls.
  out << "__attribute__((destructor(101))) static void retire() { "
         "brook_retire_module(&module_data); }\n";
  DescriptorPrinter printer(module, files, out);
  for (const CompiledKernel* kernel : kernels) printer.kernel(*kernel);
  out << "}\n";
  return text;
}

}  // namespace brcc
