// The functions of Note [Vector math]. Each forwards to the table of the machine's level.
#include "brook/export.h"
#include "devices/cpu/isa.h"
#include "devices/cpu/math_table.h"

namespace brook::detail {
namespace {

const MathTable& mathTable() {
#if defined(__x86_64__)
  static constexpr const MathTable* kTables[] = {&kMathLevel0, &kMathLevel1, &kMathLevel2};
  static const MathTable& table = *kTables[isaLevel()];
  return table;
#else
  return kMathLevel0;
#endif
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define BROOK_EXPORT_1(name, T, type)                                                           \
  extern "C" BROOK_API void brook_math_##name##_##type(T* result, const T* a, uint32_t count) { \
    mathTable().type.name(result, a, count);                                                    \
  }
#define BROOK_EXPORT_2(name, T, type)                                                     \
  extern "C" BROOK_API void brook_math_##name##_##type(T* result, const T* a, const T* b, \
                                                       uint32_t count) {                  \
    mathTable().type.name(result, a, b, count);                                           \
  }
#define BROOK_EXPORT_3(name, T, type)                                                     \
  extern "C" BROOK_API void brook_math_##name##_##type(T* result, const T* a, const T* b, \
                                                       const T* c, uint32_t count) {      \
    mathTable().type.name(result, a, b, c, count);                                        \
  }
// NOLINTEND(bugprone-macro-parentheses)

#define BROOK_UNARY(name, accuracy) \
  BROOK_EXPORT_1(name, float, f32) BROOK_EXPORT_1(name, double, f64)
#define BROOK_BINARY(name, accuracy) \
  BROOK_EXPORT_2(name, float, f32) BROOK_EXPORT_2(name, double, f64)
#include "devices/cpu/math_functions.def"

BROOK_EXPORT_2(fmod, float, f32)
BROOK_EXPORT_2(fmod, double, f64)
BROOK_EXPORT_3(fma, float, f32)
BROOK_EXPORT_3(fma, double, f64)

}  // namespace brook::detail
