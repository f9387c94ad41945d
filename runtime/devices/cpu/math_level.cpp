// Vector math for one level. The build compiles this file for each, with its instruction set, and
// with BROOK_MATH_LEVEL set to its index. Everything but the table has internal linkage, so that
// the linker cannot choose a copy that needs a higher level.
#include <math.h>
#include <sleef.h>
#include <string.h>

#include "devices/cpu/math_table.h"

#if defined(__aarch64__)
#define BROOK_F32(name, accuracy) Sleef_##name##f4_##accuracy##advsimd
#define BROOK_F64(name, accuracy) Sleef_##name##d2_##accuracy##advsimd
#define BROOK_VECTOR_BYTES 16
#define BROOK_TABLE kMathLevel0
#elif BROOK_MATH_LEVEL == 0
#define BROOK_F32(name, accuracy) Sleef_##name##f4_##accuracy##sse4
#define BROOK_F64(name, accuracy) Sleef_##name##d2_##accuracy##sse4
#define BROOK_VECTOR_BYTES 16
#define BROOK_TABLE kMathLevel0
#elif BROOK_MATH_LEVEL == 1
#define BROOK_F32(name, accuracy) Sleef_##name##f8_##accuracy##avx2
#define BROOK_F64(name, accuracy) Sleef_##name##d4_##accuracy##avx2
#define BROOK_VECTOR_BYTES 32
#define BROOK_TABLE kMathLevel1
#else
#define BROOK_F32(name, accuracy) Sleef_##name##f16_##accuracy##avx512f
#define BROOK_F64(name, accuracy) Sleef_##name##d8_##accuracy##avx512f
#define BROOK_VECTOR_BYTES 64
#define BROOK_TABLE kMathLevel2
#endif

namespace brook::detail {
namespace {

template <class T>
struct Lanes {
  using Vector [[gnu::vector_size(BROOK_VECTOR_BYTES)]] = T;
  static constexpr uint32_t kCount = BROOK_VECTOR_BYTES / sizeof(T);

  static Vector load(const T* source) {
    Vector vector;
    memcpy(&vector, source, sizeof vector);
    return vector;
  }

  /// Repeats the operands, so that spare lanes take no slower path than the others.
  static Vector loadFew(const T* source, uint32_t count) {
    Vector vector = {};
    for (uint32_t lane = 0; lane < kCount; ++lane) vector[lane] = source[lane & (count - 1)];
    return vector;
  }

  /// Short counts use the vector function too, so that an element's bits never depend on how many
  /// were computed beside it.
  static void apply(auto function, T* result, uint32_t count, const auto*... operands) {
    if (count < kCount) {
      const Vector vector = function(loadFew(operands, count)...);
      for (uint32_t lane = 0; lane < count; ++lane) result[lane] = vector[lane];
      return;
    }
    for (uint32_t first = 0; first < count; first += kCount) {
      const Vector vector = function(load(operands + first)...);
      memcpy(result + first, &vector, sizeof vector);
    }
  }
};

// SLEEF reduces all angles of a vector by the method that the largest needs, and the methods round
// differently. So angles are computed together only if they lie between the same two limits.
template <class T>
int reductionMethod(T angle) {
  constexpr bool kIsFloat = sizeof(T) == sizeof(float);
  const T size = angle < 0 ? -angle : angle;
  return (size < T(kIsFloat ? 62.5 : 15)) + (size < T(kIsFloat ? 125 : 1e6)) +
         (size < T(kIsFloat ? 39000 : 1e14));
}

template <class T, auto Function, uint32_t Count>
void trigonometricLanes(T* result, const T* a) {
  int methods[Count];
  unsigned differences = 0;
  for (uint32_t lane = 0; lane < Count; ++lane) methods[lane] = reductionMethod(a[lane]);
  for (const int method : methods) differences |= method ^ methods[0];
  if (differences == 0) {
    Function(result, a, Count);
    return;
  }
  unsigned methodsDone = 0;
  for (uint32_t first = 0; first < Count; ++first) {
    const int method = methods[first];
    if (methodsDone & 1U << method) continue;
    methodsDone |= 1U << method;
    T alike[Count];
    for (uint32_t lane = 0; lane < Count; ++lane)
      alike[lane] = methods[lane] == method ? a[lane] : a[first];
    Function(alike, alike, Count);
    for (uint32_t lane = 0; lane < Count; ++lane)
      if (methods[lane] == method) result[lane] = alike[lane];
  }
}

template <class T, auto Function>
void trigonometric(T* result, const T* a, uint32_t count) {
  switch (count) {
  case 16: return trigonometricLanes<T, Function, 16>(result, a);
  case 8: return trigonometricLanes<T, Function, 8>(result, a);
  case 4: return trigonometricLanes<T, Function, 4>(result, a);
  default: return Function(result, a, count);
  }
}

// Some of SLEEF's functions overflow early. Arguments beyond a limit are rare, and go to libm.
template <class T, auto Function, double (*Exact)(double), T Limit>
void bounded(T* result, const T* a, uint32_t count) {
  T arguments[16];
  memcpy(arguments, a, count * sizeof(T));
  Function(result, arguments, count);
  for (uint32_t lane = 0; lane < count; ++lane) {
    const double x = arguments[lane];
    if (__builtin_fabs(x) > Limit) result[lane] = static_cast<T>(Exact(x));
  }
}

/// `lgamma` itself writes a global variable.
double logGamma(double x) {
  int sign = 0;
  return ::lgamma_r(x, &sign);
}

// With a quotient below 2^24, the double quotient truncates to the true one, and both the product
// and the difference are exact. SLEEF's own fmod is undefined for large quotients.
void fmodFloats(float* result, const float* a, const float* b, uint32_t count) {
  for (uint32_t lane = 0; lane < count; ++lane) {
    const double dividend = a[lane];
    const double divisor = b[lane];
    const double quotient = __builtin_trunc(dividend / divisor);
    if (__builtin_fabs(quotient) < 0x1p24 && __builtin_isfinite(divisor)) {
      result[lane] =
          __builtin_copysignf(static_cast<float>(dividend - quotient * divisor), a[lane]);
    } else {
      result[lane] = fmodf(a[lane], b[lane]);
    }
  }
}

void fmodDoubles(double* result, const double* a, const double* b, uint32_t count) {
  for (uint32_t lane = 0; lane < count; ++lane) result[lane] = ::fmod(a[lane], b[lane]);
}

void fmaFloats(float* result, const float* a, const float* b, const float* c, uint32_t count) {
  for (uint32_t lane = 0; lane < count; ++lane) result[lane] = fmaf(a[lane], b[lane], c[lane]);
}

void fmaDoubles(double* result, const double* a, const double* b, const double* c, uint32_t count) {
  for (uint32_t lane = 0; lane < count; ++lane) result[lane] = ::fma(a[lane], b[lane], c[lane]);
}

#define BROOK_UNARY(name, accuracy)                                     \
  void name##Floats(float* result, const float* a, uint32_t count) {    \
    Lanes<float>::apply(BROOK_F32(name, accuracy), result, count, a);   \
  }                                                                     \
  void name##Doubles(double* result, const double* a, uint32_t count) { \
    Lanes<double>::apply(BROOK_F64(name, accuracy), result, count, a);  \
  }
#define BROOK_BINARY(name, accuracy)                                                     \
  void name##Floats(float* result, const float* a, const float* b, uint32_t count) {     \
    Lanes<float>::apply(BROOK_F32(name, accuracy), result, count, a, b);                 \
  }                                                                                      \
  void name##Doubles(double* result, const double* a, const double* b, uint32_t count) { \
    Lanes<double>::apply(BROOK_F64(name, accuracy), result, count, a, b);                \
  }
#include "devices/cpu/math_functions.def"

constexpr MathTable makeTable() {
  MathTable table = {};
#define BROOK_ENTER(name)        \
  table.f32.name = name##Floats; \
  table.f64.name = name##Doubles;
#define BROOK_UNARY(name, accuracy) BROOK_ENTER(name)
#define BROOK_BINARY(name, accuracy) BROOK_ENTER(name)
#include "devices/cpu/math_functions.def"
  BROOK_ENTER(fmod)
  BROOK_ENTER(fma)
  table.f32.sin = trigonometric<float, sinFloats>;
  table.f32.cos = trigonometric<float, cosFloats>;
  table.f32.tan = trigonometric<float, tanFloats>;
  table.f64.sin = trigonometric<double, sinDoubles>;
  table.f64.cos = trigonometric<double, cosDoubles>;
  table.f64.tan = trigonometric<double, tanDoubles>;
#define BROOK_BOUND(name, exact, floatLimit, doubleLimit)           \
  table.f32.name = bounded<float, name##Floats, exact, floatLimit>; \
  table.f64.name = bounded<double, name##Doubles, exact, doubleLimit>;
  BROOK_BOUND(sinh, ::sinh, 88.0F, 709.0)
  BROOK_BOUND(cosh, ::cosh, 88.0F, 709.0)
  BROOK_BOUND(asinh, ::asinh, 1e18F, 1e150)
  BROOK_BOUND(acosh, ::acosh, 1e18F, 1e150)
  BROOK_BOUND(log1p, ::log1p, 1e37F, 1e306)
  BROOK_BOUND(expm1, ::expm1, 88.0F, 709.0)
  BROOK_BOUND(lgamma, logGamma, 1e6F, 1e14)
  BROOK_BOUND(tgamma, ::tgamma, 30.0F, 160.0)
  return table;
}

}  // namespace

constinit const MathTable BROOK_TABLE = makeTable();

}  // namespace brook::detail
