#include "codegen/embed.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/FormatVariadic.h>

namespace brcc::codegen {
namespace {

using llvm::cantFail;
using llvm::formatv;
using llvm::object::ELFSectionRef;
using llvm::object::ELFSymbolRef;

bool isLoaded(ELFSectionRef section) {
  return section.getType() == llvm::ELF::SHT_PROGBITS &&
         (section.getFlags() & llvm::ELF::SHF_ALLOC) && cantFail(section.getName()) != ".eh_frame";
}

bool isDebugInformation(ELFSectionRef section) {
  return cantFail(section.getName()).starts_with(".debug_");
}

void printBytes(llvm::StringRef bytes, llvm::raw_ostream& out) {
  constexpr size_t kWordsInLine = 6;
  for (size_t word = 0; bytes.size() >= sizeof(uint64_t); ++word) {
    out << (word % kWordsInLine == 0 ? "\n.quad " : ",")
        << formatv("{0:x}", llvm::support::endian::read64le(bytes.data()));
    bytes = bytes.drop_front(sizeof(uint64_t));
  }
  for (const unsigned char byte : bytes) out << "\n.byte " << unsigned{byte};
  out << '\n';
}

class Embedder {
public:
  Embedder(const llvm::object::ELFObjectFileBase& object, llvm::StringRef prefix,
           llvm::raw_ostream& out)
      : object_(object), prefix_(prefix), out_(out) {}

  void printSection(ELFSectionRef section) {
    openSection(section);
    out_ << "\n.balign " << section.getAlignment().value() << '\n' << label(section) << ':';
    printBytes(cantFail(section.getContents()), out_);
    for (const ELFSectionRef table : object_.sections()) {
      if (cantFail(table.getRelocatedSection()) == llvm::object::section_iterator(section)) {
        printRelocations(section, table);
      }
    }
    out_ << ".popsection\n";
  }

  void printFunction(ELFSymbolRef symbol) {
    out_ << formatv(
        ".weak {0}_{1}\n.hidden {0}_{1}\n.type {0}_{1},%function\n.set {0}_{1},{2}\n.size "
        "{0}_{1},{3}\n",
        prefix_, cantFail(symbol.getName()), addressOf(symbol), symbol.getSize());
  }

private:
  /// Code with debug information gets sections of its own, or the C++ compiler's would claim its
  /// addresses. They form a group, of which the linker keeps one copy.
  void openSection(ELFSectionRef section) {
    const llvm::StringRef name = isDebugInformation(section) ? cantFail(section.getName())
                                 : section.isText()          ? ".text"
                                                             : ".rodata";
    out_ << ".pushsection " << name;
    if (llvm::none_of(object_.sections(), isDebugInformation)) return;
    // The assembler makes these two itself, in the first section of that name.
    if (name == ".debug_line" || name == ".debug_frame")
      out_ << "\n.popsection\n.pushsection " << name;
    const char* flags = section.isText() ? "axG" : isLoaded(section) ? "aG" : "G";
    out_ << formatv(",\"{0}\",%progbits,{1},comdat", flags, prefix_);
  }

  std::string label(llvm::object::SectionRef section) const {
    return formatv(".L{0}_{1}", prefix_, section.getIndex());
  }

  std::string addressOf(ELFSymbolRef symbol) const {
    const auto section = cantFail(symbol.getSection());
    if (section == object_.section_end()) return cantFail(symbol.getName()).str();
    return formatv("{0}+{1}", label(*section), cantFail(symbol.getValue()));
  }

  void printRelocations(ELFSectionRef section, ELFSectionRef table) {
    for (const llvm::object::ELFRelocationRef relocation : table.relocations()) {
      llvm::SmallString<32> type;
      relocation.getTypeName(type);
      out_ << formatv(".reloc {0}+{1},{2},{3}+({4})\n", label(section), relocation.getOffset(),
                      type, addressOf(*relocation.getSymbol()), cantFail(relocation.getAddend()));
    }
  }

  const llvm::object::ELFObjectFileBase& object_;
  llvm::StringRef prefix_;
  llvm::raw_ostream& out_;
};

}  // namespace

std::string embedObject(llvm::StringRef object, llvm::StringRef prefix) {
  const auto file = cantFail(
      llvm::object::ObjectFile::createELFObjectFile(llvm::MemoryBufferRef(object, "kernels")));
  const auto& elf = llvm::cast<llvm::object::ELFObjectFileBase>(*file);
  std::string text;
  llvm::raw_string_ostream out(text);
  Embedder embedder(elf, prefix, out);
  // Link-time optimisation puts the `asm` of several files into one.
  out << formatv(".ifndef .L{0}\n.set .L{0},1\n", prefix);
  for (const ELFSectionRef section : elf.sections()) {
    if (isLoaded(section) || isDebugInformation(section)) embedder.printSection(section);
  }
  for (const ELFSymbolRef symbol : elf.symbols()) {
    if (symbol.getELFType() == llvm::ELF::STT_FUNC &&
        symbol.getBinding() == llvm::ELF::STB_GLOBAL) {
      embedder.printFunction(symbol);
    }
  }
  out << ".endif\n";
  return text;
}

}  // namespace brcc::codegen
