#pragma once

#include "brook/abi.h"
#include "ir/ir.h"

namespace brcc::ir {

/// The same type, as the language and the runtime name it.
inline brook::abi::Scalar abiScalar(Scalar scalar) {
  switch (scalar) {
  case Scalar::Bool: return brook::abi::Scalar::Bool;
  case Scalar::I8: return brook::abi::Scalar::Char;
  case Scalar::U8: return brook::abi::Scalar::UChar;
  case Scalar::I16: return brook::abi::Scalar::Short;
  case Scalar::U16: return brook::abi::Scalar::UShort;
  case Scalar::I32: return brook::abi::Scalar::Int;
  case Scalar::U32: return brook::abi::Scalar::UInt;
  case Scalar::I64: return brook::abi::Scalar::Long;
  case Scalar::U64: return brook::abi::Scalar::ULong;
  case Scalar::F32: return brook::abi::Scalar::Float;
  case Scalar::F64: return brook::abi::Scalar::Double;
  }
  llvm_unreachable("unknown scalar");
}

}  // namespace brcc::ir
