// The types of the kernel language, with the layout that they have on the host.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "brook/abi.h"

namespace brcc::sema {

using brook::abi::Scalar;

unsigned sizeOf(Scalar scalar);
bool isInteger(Scalar scalar);
bool isSigned(Scalar scalar);
bool isFloating(Scalar scalar);
/// A half or a fixed-point number, which memory holds in fewer bits than the float that it gives.
bool isPackedFloat(Scalar scalar);
/// C's integer promotion.
Scalar promote(Scalar scalar);
/// C's usual arithmetic conversions.
Scalar commonScalar(Scalar a, Scalar b);

/// Types are interned: equal types have equal addresses.
struct Type {
  /// An Error has been reported already, and silences whatever would follow from it.
  enum class Kind : uint8_t { Error, Void, Numeric, Record, Array };

  struct Member {
    std::string name;
    const Type* type;
    uint32_t offset;
    /// What `alignas` asks for, if that is more than the type's own.
    uint32_t alignment = 1;
  };

  Kind kind = Kind::Error;
  /// As a kernel at file scope spells it.
  std::string name;
  uint64_t size = 0;
  uint32_t alignment = 1;
  /// Numeric: a scalar has width 1.
  Scalar scalar = Scalar::Int;
  unsigned width = 0;
  /// An enum is its integer type under a name of its own, which only host code tells apart.
  bool isEnum = false;
  /// Array: the count is 0 in a `shared` parameter, which takes arrays of any length.
  const Type* element = nullptr;
  uint32_t count = 0;
  /// Record.
  std::vector<Member> members;

  bool isError() const { return kind == Kind::Error; }
  bool isVoid() const { return kind == Kind::Void; }
  bool isNumeric() const { return kind == Kind::Numeric; }
  bool isRecord() const { return kind == Kind::Record; }
  bool isArray() const { return kind == Kind::Array; }
  bool isScalar() const { return width == 1; }
  bool isIntegral() const { return isNumeric() && !isFloating(scalar); }
};

/// The scalars and vectors inside a type, by ascending offset.
std::vector<brook::abi::Field> fieldsOf(const Type& type);
/// The type as host C++ spells it.
std::string hostSpelling(const Type& type);

class TypeTable {
public:
  TypeTable();
  TypeTable(const TypeTable&) = delete;
  TypeTable& operator=(const TypeTable&) = delete;

  /// Of `half` to `half4`, only these become built-in names. See source/half_types.h.
  void nameHalves(llvm::ArrayRef<std::string> names);

  const Type* error() const { return &types_.front(); }
  const Type* voidType() const { return builtins_.lookup("void"); }
  const Type* numeric(Scalar scalar, unsigned width = 1) const;
  const Type* array(const Type* element, uint32_t count);
  const Type* enumeration(std::string name, Scalar scalar);
  /// Sets the members' offsets as a C compiler does.
  const Type* record(std::string name, std::vector<Type::Member> members, uint32_t alignment);

  /// What reading a variable of this type gives: `fixed`, `shortfixed` and `half` are floats.
  const Type* valueType(const Type* type) const;
  /// Whether a kernel may take storage of one type for that of the other.
  bool areAlike(const Type* a, const Type* b) const;

  /// Null if there is none.
  const Type* builtin(llvm::StringRef name) const { return builtins_.lookup(name); }
  std::vector<std::string> builtinNames() const;

private:
  std::deque<Type> types_;
  llvm::StringMap<const Type*> builtins_;
  std::map<std::pair<const Type*, uint32_t>, const Type*> arrays_;
};

}  // namespace brcc::sema
