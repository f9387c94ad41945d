// A call's result depends on its own record, and on nothing that happens around it.
#include <cfenv>
#include <cmath>
#include <thread>

#include "kernels.h"

namespace brook::test {
namespace {

/// Long enough to be deferred.
constexpr int kLength = 70'000;

TEST(LaunchDomain, EndsWithAnErrorBeforeTheCall) {
  const stream line = stream::create<uint>(3);
  using Mistake = void (*)(const stream&);
  for (const Mistake mistake : std::initializer_list<Mistake>{
           [](const stream& s) { ramp(0, s.domain(0, 9)); },
           [](const stream&) { ramp(0, stream::create<uint>(-1)); },
           [](const stream&) { ramp(0, stream()); },
           [](const stream& s) { s.read(static_cast<const void*>(nullptr)); }}) {
    line.read(Values(3).data());
    launchDomain(uint4(0), uint4(1));
    EXPECT_NE(errorOf([&] { mistake(line); }), "no error");
    ramp(1, line);
    EXPECT_EQ(valuesOf(line), (Values{1, 2, 3}));
  }
}

TEST(DeferredCalls, KeepTheRoundingOfTheirCallLarge) {
  if (!onCpu()) GTEST_SKIP() << "a driver has its own mode";
  const stream threes = streamOf({kLength}, std::vector<float>(kLength, 3));
  const stream low = stream::create<float>(kLength);
  const stream high = stream::create<float>(kLength);
  std::fesetround(FE_DOWNWARD);
  invert(threes, low);
  std::fesetround(FE_UPWARD);
  invert(threes, high);
  std::fesetround(FE_TONEAREST);
  finish();
  EXPECT_EQ(valuesOf<float>(high), std::vector<float>(kLength, 1.0F / 3));
  EXPECT_EQ(valuesOf<float>(low), std::vector<float>(kLength, std::nextafter(1.0F / 3, 0.0F)));
}

TEST(Kernels, NeverTrapLarge) {
  if (!onCpu()) GTEST_SKIP() << "a driver has its own mode";
  for (const int length : {4, kLength}) {
    const stream values = stream::create<float>(length);
    feenableexcept(FE_DIVBYZERO);
    invert(values, values);
    const float last = valuesOf<float>(values).back();
    EXPECT_EQ(fedisableexcept(FE_DIVBYZERO), FE_DIVBYZERO);
    EXPECT_EQ(last, INFINITY);
  }
}

TEST(Threads, TakeTurnsOnAStreamThatTheyShareLarge) {
  constexpr uint kThreads = 3;
  constexpr uint kCalls = 30;
  const stream total = stream::create<uint>(kLength);
  const stream ones = streamOf({kLength}, Values(kLength, 1));
  std::vector<std::jthread> threads;
  for (uint thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([&] {
      const stream zeros = stream::create<uint>(kLength);
      const stream own = stream::create<uint>(kLength);
      for (uint call = 0; call < kCalls; ++call) {
        blend(0, zeros, ones, own);
        call % 2 == 0 ? addOdd(own, total) : blend(0, zeros, total, total);
        if (call % 5 == 0) compose(total);
      }
    });
  }
  threads.clear();
  EXPECT_EQ(valuesOf(total), Values(kLength, kThreads * kCalls / 2));
}

TEST(Widths, OfFloatsAreConvertedForInputs) {
  const stream inverses = stream::create<float>(2);
  invert(streamOf<float3>({2}, {float3(2, 0, 0), float3(4, 0, 0)}), inverses);
  EXPECT_EQ(valuesOf<float>(inverses), (std::vector<float>{0.5, 0.25}));
  EXPECT_ERROR(invert(inverses, stream::create<float2>(2)), "needs elements of type float");
}

}  // namespace
}  // namespace brook::test
