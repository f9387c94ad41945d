#include "debug/annotations.h"

#include <llvm/ADT/STLExtras.h>

namespace brcc::debug {
namespace {

bool holdsNarrowFloats(const sema::Type& type) {
  if (type.isNumeric()) return sema::isPackedFloat(type.scalar);
  if (type.isArray()) return holdsNarrowFloats(*type.element);
  return llvm::any_of(type.members, [](auto& member) { return holdsNarrowFloats(*member.type); });
}

}  // namespace

const sema::Type& Annotations::typeOfCopy(const sema::Type& declared) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a TypeTable owns every type.
  if (!holdsNarrowFloats(declared)) return declared;
  if (declared.isNumeric()) return *types.numeric(sema::Scalar::Float, declared.width);
  if (declared.isArray()) return *types.array(&typeOfCopy(*declared.element), declared.count);
  std::vector<sema::Type::Member> members = declared.members;
  for (sema::Type::Member& member : members) member.type = &typeOfCopy(*member.type);
  return *types.record(declared.name, std::move(members), 1);
}

}  // namespace brcc::debug
