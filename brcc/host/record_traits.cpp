#include "host/record_traits.h"

#include <llvm/Support/xxhash.h>

namespace brcc {

std::string guardName(llvm::StringRef purpose, llvm::StringRef text) {
  return llvm::formatv("BROOK_{0}_{1:X-16}", purpose, llvm::xxh3_64bits(text));
}

std::string defineElementTraits(const RecordSignature& record, const Outline& outline) {
  // A function or a variable can hide a tag, but not from the keyword `struct`.
  const std::string type = (record.hasTag ? "struct ::" : "::") + record.name;

  std::string text;
  llvm::raw_string_ostream out(text);
  const std::string guard = guardName("TRAITS", record.name);
  out << "#ifndef " << guard << "\n#define " << guard << '\n';
  out << "extern \"C++\" { template <> struct brook::ElementTraits<" << type
      << "> { "
      // GCC warns of a visibility on what is internal anyway.
      << (outline.nestingOf(record.declaration).isUnnamed ? "" : "BROOK_LOCAL ")
      << "static const ::brook::abi::ElementType* get() { ";
  // Kernels could lay out an unused struct differently, so only its size is certain then.
  out << "static constexpr ::brook::abi::Field brook_fields[] = {";
  for (const brook::abi::Field& field : record.fields) {
    out << llvm::formatv("{{::brook::abi::Scalar({0}), {1}, {2}}, ", unsigned(field.scalar),
                         unsigned(field.width), field.offset);
  }
  out << llvm::formatv(
      "{{}}; static constexpr ::brook::abi::ElementType brook_type = {{{0}, sizeof({1}), "
      "sizeof({1}) == {2} ? {3} : 0, brook_fields}; return &brook_type; } }; }",
      quote(record.name), type, record.size, record.fields.size());
  if (record.isUsedByKernels) {
    out << " static_assert(sizeof(" << type << ") == " << record.size;
    for (const RecordSignature::Member& member : record.members) {
      out << " && __builtin_offsetof(" << type << ", " << member.name << ") == " << member.offset;
    }
    out << ", \"kernels lay out '" << record.name << "' differently from the C++ compiler\");";
  }
  out << "\n#endif";
  return text;
}

}  // namespace brcc
