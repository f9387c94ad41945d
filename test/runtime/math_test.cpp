// The functions that native code calls. See Note [Vector math].
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <random>
#include <string_view>

// FUNCTION(name, largest argument, OpenCL's bound in ulp)
#define UNARY_FUNCTIONS   \
  FUNCTION(sin, 4e6, 4)   \
  FUNCTION(cos, 4e6, 4)   \
  FUNCTION(tan, 4e6, 5)   \
  FUNCTION(asin, 1, 4)    \
  FUNCTION(acos, 1, 4)    \
  FUNCTION(atan, 100, 5)  \
  FUNCTION(sinh, 89.4, 4) \
  FUNCTION(cosh, 89.4, 4) \
  FUNCTION(tanh, 20, 5)   \
  FUNCTION(exp, 80, 3)    \
  FUNCTION(exp2, 120, 3)  \
  FUNCTION(log, 1e9, 3)   \
  FUNCTION(log2, 1e9, 3)  \
  FUNCTION(log10, 1e9, 3) \
  FUNCTION(erf, 5, 16)

extern "C" {
#define FUNCTION(name, range, bound)                            \
  void brook_math_##name##_f32(float*, const float*, uint32_t); \
  void brook_math_##name##_f64(double*, const double*, uint32_t);
UNARY_FUNCTIONS
#undef FUNCTION
void brook_math_pow_f32(float*, const float*, const float*, uint32_t);
void brook_math_atan2_f64(double*, const double*, const double*, uint32_t);
void brook_math_fmod_f32(float*, const float*, const float*, uint32_t);
void brook_math_fma_f32(float*, const float*, const float*, const float*, uint32_t);
}

namespace {

/// BRT_ISA only sets a limit, so on a machine that lacks its level another would be tested.
bool hasLevel(std::string_view level) {
#if defined(__x86_64__)
  if (level == "avx512") return __builtin_cpu_supports("avx512vl");
  if (level == "avx2") return __builtin_cpu_supports("avx2");
#endif
  return level == "sse";
}

class Math : public testing::Test {
  void SetUp() override {
    const char* level = std::getenv("BRT_ISA");
    if (level && !hasLevel(level)) GTEST_SKIP() << "this machine lacks " << level;
  }
};

template <class T>
void expectAccurate(void (*function)(T*, const T*, uint32_t), long double (*exact)(long double),
                    double range, int ulps) {
  constexpr uint32_t kLanes = 16;
  std::mt19937 random(1);
  std::uniform_real_distribution<double> distribution(-range, range);
  for (int round = 0; round < 100; ++round) {
    T arguments[kLanes];
    T results[kLanes];
    for (T& argument : arguments)
      argument = static_cast<T>(distribution(random) / std::exp2(random() % 20));
    arguments[0] = static_cast<T>(range);
    function(results, arguments, kLanes);
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      const long double expected = exact(arguments[lane]);
      if (std::isnan(expected)) {
        ASSERT_TRUE(std::isnan(results[lane]));
        continue;
      }
      ASSERT_LE(std::abs(results[lane] - expected),
                std::abs(expected) * ulps * std::numeric_limits<T>::epsilon())
          << arguments[lane];
      T alone = 0;
      function(&alone, &arguments[lane], 1);
      ASSERT_EQ(alone, results[lane]) << arguments[lane];
    }
  }
}

#define FUNCTION(name, range, bound)                                \
  TEST_F(Math, name##IsAccurateAtAnyCount) {                        \
    expectAccurate(brook_math_##name##_f32, name##l, range, bound); \
    expectAccurate(brook_math_##name##_f64, name##l, range, bound); \
  }
UNARY_FUNCTIONS
#undef FUNCTION

TEST_F(Math, OperandsComeInOrder) {
  const float two = 2;
  const float five = 5;
  float result = 0;
  brook_math_pow_f32(&result, &two, &five, 1);
  EXPECT_EQ(result, 32);
  brook_math_fma_f32(&result, &two, &five, &five, 1);
  EXPECT_EQ(result, 15);
  const double one = 1;
  const double zero = 0;
  double angle = 0;
  brook_math_atan2_f64(&angle, &one, &zero, 1);
  EXPECT_DOUBLE_EQ(angle, M_PI / 2);
}

TEST_F(Math, FmodIsExactForAnyBits) {
  std::mt19937 random(1);
  for (int round = 0; round < 200'000; ++round) {
    const auto a = std::bit_cast<float>(static_cast<uint32_t>(random()));
    const auto b = std::bit_cast<float>(static_cast<uint32_t>(random()));
    for (const float divisor : {b, a, 0.0F, INFINITY}) {
      float result = 0;
      brook_math_fmod_f32(&result, &a, &divisor, 1);
      const float expected = std::fmod(a, divisor);
      if (std::isnan(expected) && std::isnan(result)) continue;
      ASSERT_EQ(std::bit_cast<uint32_t>(result), std::bit_cast<uint32_t>(expected))
          << a << " % " << divisor;
    }
  }
}

}  // namespace
