// Fusion must happen on the cpu device, and must never show in a result.
#include <algorithm>
#include <cstdlib>
#include <memory>
#include <numeric>

#include "kernels.h"

namespace brook::test {
namespace {

/// Long enough to be deferred, and no multiple of a tile.
constexpr int kLength = 66'000;

stream zeros() { return stream::create<uint>(kLength); }

class Fusion : public testing::Test {
protected:
  void SetUp() override {
    if (!onCpu() || std::getenv("BRT_FUSION")) GTEST_SKIP() << "fusion is off";
    finish();
    start_ = counters();
  }
  uint64_t launches() const { return counters().launches - start_.launches; }
  uint64_t skipped() const { return counters().skippedOutputs - start_.skippedOutputs; }

private:
  Counters start_ = {};
};

TEST_F(Fusion, RunsAChainAsOnePassAndKeepsItsRecipes) {
  const stream first = zeros();
  const stream second = zeros();
  ramp(0, first);
  blend(1, first, first, second);
  EXPECT_EQ(valuesOf(second).back(), 4U * (kLength - 1) + 1);
  EXPECT_EQ(launches(), 1U);
  EXPECT_EQ(skipped(), 1U);
  EXPECT_EQ(valuesOf(first).back(), kLength - 1U);
}

TEST_F(Fusion, FeedsAReductionWithoutStoringAndWithTheSameBits) {
  const stream values = stream::create<float>(kLength);
  take(iter::create<float>({kLength}, 0.1F, 7.3F), values);
  const float fused = sum(values);
  EXPECT_EQ(skipped(), 1U);
  finish();
  EXPECT_EQ(sum(values), fused);
}

TEST_F(Fusion, DropsWorkThatNoStreamNeeds) {
  ramp(0, zeros());
  finish();
  EXPECT_EQ(launches(), 0U);
}

TEST_F(Fusion, LeavesNothingUndoneAtFinish) {
  const stream kept = zeros();
  ramp(0, kept);
  finish();
  EXPECT_EQ(launches(), 1U);
}

TEST_F(Fusion, BoundsWhatItDefers) {
  const stream state = zeros();
  for (int call = 0; call < 200; ++call) blend(1, state, state, state);
  EXPECT_GE(launches(), 3U);
}

TEST_F(Fusion, RunsSmallCallsAtOnce) {
  ramp(0, stream::create<uint>(1000));
  EXPECT_EQ(launches(), 1U);
}

/// A stream beside the values that it must hold.
struct Modelled {
  stream actual = zeros();
  std::shared_ptr<Values> expected = std::make_shared<Values>(kLength);
};

class RandomCalls {
public:
  explicit RandomCalls(unsigned seed) : random_(seed) {}

  void step() {
    Modelled& a = pick();
    Modelled& b = pick();
    Modelled& c = pick();
    const Values x = *a.expected;
    const Values y = *b.expected;
    Values& z = *c.expected;
    const uint number = random_();
    const int cut = 1 + static_cast<int>(random_() % (kLength - 1));
    switch (random_() % 20) {
    case 0:
      ramp(number, c.actual);
      std::iota(z.begin(), z.end(), number);
      break;
    case 1:
    case 2:
      if (b.expected == c.expected) break;
      split(a.actual, b.actual, c.actual);
      std::ranges::transform(x, b.expected->begin(), [](uint value) { return value & 0xFFFF; });
      std::ranges::transform(x, z.begin(), [](uint value) { return value >> 16; });
      break;
    case 3:
      mirror(a.actual, c.actual);
      std::ranges::reverse_copy(x, z.begin());
      break;
    case 4:
      addOdd(a.actual, c.actual);
      for (int index = 0; index < kLength; ++index) z[index] += x[index] % 2 * x[index];
      break;
    case 5:
      blend(0, a.actual.domain(0, cut), b.actual, c.actual);
      for (size_t index = 0; index < kLength; ++index)
        z[index] = 3 * x[index * cut / kLength] + y[index];
      break;
    case 6:
      blend(0, a.actual.domain(0, cut), b.actual.domain(0, cut),
            c.actual.domain(kLength - cut, kLength));
      for (int index = 0; index < cut; ++index) z[kLength - cut + index] = 3 * x[index] + y[index];
      break;
    case 7:
      z = randomValues(kLength, number);
      streamRead(c.actual, z.data());
      break;
    case 8:
      streamSwap(a.actual, b.actual);
      a.expected.swap(b.expected);
      break;
    case 9: c = number % 4 ? Modelled() : a; break;
    case 10:
    case 11:
      ASSERT_EQ(compose(a.actual), std::accumulate(x.begin() + 1, x.end(), x[0], composed));
      break;
    case 12: ASSERT_TRUE(valuesOf(a.actual) == x); break;
    default:
      blend(number, a.actual, b.actual, c.actual);
      for (int index = 0; index < kLength; ++index) z[index] = 3 * x[index] + y[index] + number;
    }
  }

  void checkAll() {
    if (random_() % 2) finish();
    for (const Modelled& each : streams_) ASSERT_TRUE(valuesOf(each.actual) == *each.expected);
  }

private:
  Modelled& pick() { return streams_[random_() % std::size(streams_)]; }

  std::mt19937 random_;
  Modelled streams_[5];
};

TEST(RandomCallSequences, MatchAPlainModelLarge) {
  for (unsigned seed = 0; seed < (onCpu() ? 24 : 3); ++seed) {
    SCOPED_TRACE(seed);
    RandomCalls calls(seed);
    for (int step = 0; step < 60; ++step) ASSERT_NO_FATAL_FAILURE(calls.step());
    ASSERT_NO_FATAL_FAILURE(calls.checkAll());
  }
}

}  // namespace
}  // namespace brook::test
