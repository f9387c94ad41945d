#include "sema/foreign_names.h"

namespace brcc::sema {
namespace {

using Synonym = std::pair<llvm::StringRef, llvm::StringRef>;

/// Each name with what follows "write".
constexpr Synonym kNames[] = {
    {"mix", "'lerp(a, b, t)'"},
    {"fract", "'frac(x)'"},
    {"mod", "'x - y * floor(x / y)', or 'fmod(x, y)' for the sign of x"},
    {"inversesqrt", "'rsqrt(x)'"},
    {"mad", "'a * b + c'"},
    {"select", "'condition ? whenTrue : whenFalse'"},
    {"reflect", "'v - 2 * dot(n, v) * n'"},
    {"floatBitsToInt", "'as_int(x)'"},
    {"intBitsToFloat", "'as_float(x)'"},
    {"atomic_add", "'atomicAdd(place, value)'"},
    {"atomicSub", "'atomicAdd(place, -value)'"},
    {"atomicExch", "'atomicExchange(place, value)'"},
    {"atomicXor", "a loop around 'atomicCompareExchange(place, old, old ^ value)'"},
    {"atomicCAS", "'atomicCompareExchange(place, expected, value)'"},
    {"get_global_id", "'instance().x', with .y or .z for the other axes"},
    {"gl_GlobalInvocationID", "'instance()'"},
    {"labs", "'abs(x)'"},
    {"llabs", "'abs(x)'"},
};

/// These need a work-group.
constexpr Synonym kGroupNames[] = {
    {"barrier", "syncGroup()"},
    {"__syncthreads", "syncGroup()"},
    {"get_local_id", "instanceInGroup().x"},
    {"threadIdx", "instanceInGroup()"},
    {"get_group_id", "groupId().x"},
    {"blockIdx", "groupId()"},
    {"get_local_size", "groupSize().x"},
    {"blockDim", "groupSize()"},
};

/// The functions of <math.h> that kernels lack, with what follows "write" if anything is as good.
constexpr Synonym kMathFunctions[] = {
    {"exp10", "'pow(10, x)'"},
    {"fdim", "'max(x - y, 0)'"},
    {"scalbn", "'ldexp(x, n)'"},
    {"lround", "'(long)round(x)'"},
    {"llround", "'(long)round(x)'"},
    {"ilogb", ""},
    {"logb", ""},
    {"lrint", "'(long)rint(x)'"},
    {"nearbyint", "'rint(x)'"},
    {"nextafter", ""},
    {"remainder", ""},
    {"signbit", "'copysign(1, x) < 0'"},
};

/// Each is followed by a width.
constexpr Synonym kVectors[] = {
    {"vec", "float"}, {"dvec", "double"},      {"ivec", "int"},     {"uvec", "uint"},
    {"bvec", "bool"}, {"make_float", "float"}, {"make_int", "int"},
};

}  // namespace

std::string adviseOnForeignName(llvm::StringRef name) {
  for (const auto& [foreign, own] : kNames) {
    if (name == foreign) return "; write " + own.str();
  }
  for (const auto& [foreign, own] : kGroupNames) {
    if (name == foreign) {
      return "; write '" + own.str() + "', in a kernel with Attribute[GroupSize(x, y, z)]";
    }
  }
  for (const auto& [foreign, own] : kMathFunctions) {
    if (name == foreign || name == foreign.str() + "f") {
      return own.empty() ? "; kernels lack this function of C" : "; write " + own.str();
    }
  }
  const bool hasWidth = name.ends_with("2") || name.ends_with("3") || name.ends_with("4");
  for (const auto& [foreign, own] : kVectors) {
    if (hasWidth && name.drop_back() == foreign) return "; write '" + own.str() + name.back() + "'";
  }
  return "";
}

}  // namespace brcc::sema
