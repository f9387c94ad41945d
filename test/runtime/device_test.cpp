// What every device must do alike. Tests whose names end in Large are too slow for a simulator.
#include <bit>
#include <cmath>
#include <cstring>
#include <thread>

#include "brook/Stream.h"
#include "brook/fixed.h"
#include "kernels.h"

namespace brook::test {
namespace {

stream zeros(const Shape& shape) { return Stream<uint>(shape); }

stream rampOf(const Shape& shape) {
  stream result = zeros(shape);
  ramp(0, result);
  return result;
}

TEST(Streams, StartAsZerosEvenInReusedMemory) {
  rampOf({100});
  EXPECT_EQ(valuesOf(zeros({100})), Values(100));
}

TEST(Streams, AreCountedHandlesThatMemcpyCanMove) {
  stream a = rampOf({2});
  stream b = zeros({3});
  const stream alias = a;
  streamSwap(a, b);
  ramp(7, b);
  EXPECT_EQ(valuesOf(alias), (Values{7, 8}));
  stream moved;
  // NOLINTNEXTLINE(bugprone-undefined-memory-manipulation): as old programs do.
  std::memcpy(static_cast<void*>(&moved), &b, sizeof b);
  new (&b) stream;
  EXPECT_EQ(valuesOf(moved), (Values{7, 8}));
}

TEST(Streams, ReportTheirSizeWithXFirst) {
  const float4 size = streamSize(zeros({2, 3, 5}).domain(1, 5));
  EXPECT_EQ((std::vector{size.x, size.y, size.z, size.w}), (std::vector<float>{4, 3, 2, 0}));
}

TEST(Streams, PrintAsBrookGpuDid) {
  testing::internal::CaptureStdout();
  streamPrint(streamOf<float>({2, 2}, {1.5F, -1e-7F, -INFINITY, NAN}));
  streamPrint(streamOf<int2>({2}, {{1, -2}, {3, 4}}));
  streamPrint(streamOf<fixed>({1}, {255}));
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "1.50 0.00 \ninf NaN \n{1.00, -2.00}{3.00, 4.00}\n1.00 \n");
}

TEST(Views, NestAndTransferInFourDimensions) {
  const stream whole = rampOf({3, 3, 4, 5});
  const stream inner =
      whole.domain(int4(1, 1, 1, 1), int4(5, 4, 3, 3)).domain(int4(1, 2, 0, 0), int4(3, 3, 2, 2));
  EXPECT_EQ(valuesOf(inner),
            (Values{1010302, 1010303, 1020302, 1020303, 2010302, 2010303, 2020302, 2020303}));
  const Values fresh = randomValues(8);
  streamRead(inner, fresh.data());
  EXPECT_EQ(valuesOf(inner), fresh);
  EXPECT_EQ(valuesOf(whole.domain(int4(1, 3, 2, 2), int4(5, 4, 3, 3))),
            (Values{2020301, fresh[6], fresh[7], 2020304}));
}

TEST(Views, AsOutputsLeaveTheRestAlone) {
  const stream grid = zeros({3, 3});
  ramp(1, grid.domain(int2(1, 1), int2(3, 3)));
  EXPECT_EQ(valuesOf(grid), (Values{0, 0, 0, 0, 1, 2, 0, 101, 102}));
}

void expectBlend(const Shape& shape) {
  const stream result = zeros(shape);
  const Values a = randomValues(result.elementCount(), 1);
  Values b = randomValues(a.size(), 2);
  blend(5, streamOf(shape, a), streamOf(shape, b), result);
  for (size_t index = 0; index < a.size(); ++index) b[index] += 3 * a[index] + 5;
  EXPECT_EQ(valuesOf(result), b);
}

TEST(Kernels, CoverEveryShape) {
  for (const Shape& shape : {Shape{0}, {1}, {63}, {64}, {65}, {257}, {7, 9}, {3, 0}, {2, 3, 5, 7}})
    expectBlend(shape);
}

TEST(Kernels, CoverEveryShapeLarge) {
  for (const Shape& shape : {Shape{65'535}, {65'537}, {1001, 1003}}) expectBlend(shape);
}

TEST(Kernels, ResizeInputs) {
  const stream result = zeros({2, 4});
  blend(0, rampOf({2}), rampOf({4, 1}), result);
  EXPECT_EQ(valuesOf(result), (Values{0, 0, 3, 3, 200, 200, 203, 203}));
  blend(0, streamOf<uint>({1}, {2}), result, result);
  EXPECT_EQ(valuesOf(result), (Values{6, 6, 9, 9, 206, 206, 209, 209}));
}

TEST(Kernels, KeepWhatTheyDoNotWrite) {
  const stream result = rampOf({4});
  addOdd(streamOf<uint>({4}, {11, 12, 13, 14}), result);
  EXPECT_EQ(valuesOf(result), (Values{11, 1, 15, 3}));
}

TEST(Aliasing, ReadsSeeTheContentsFromBeforeTheCall) {
  const stream line = rampOf({6});
  mirror(line, line);
  EXPECT_EQ(valuesOf(line), (Values{5, 4, 3, 2, 1, 0}));
  mirror(line.domain(1, 5), line.domain(2, 6));
  EXPECT_EQ(valuesOf(line), (Values{5, 4, 1, 2, 3, 4}));
  blend(0, zeros({1}), line.domain(0, 5), line.domain(1, 6));
  EXPECT_EQ(valuesOf(line), (Values{5, 5, 4, 1, 2, 3}));
  blend(1, zeros({1}), line.domain(0, 2), line);
  EXPECT_EQ(valuesOf(line), Values(6, 6));
}

TEST(LaunchDomain, AppliesToOneCallAndKeepsPositions) {
  const stream grid = zeros({2, 3});
  launchDomain(uint4(1, 1, 0, 0), uint4(2, 1, 1, 1));
  ramp(0, grid);
  EXPECT_EQ(valuesOf(grid), (Values{0, 0, 0, 0, 101, 102}));
  launchDomain(uint4(2, 0, 0, 0), uint4(2, 1, 1, 1));
  EXPECT_ERROR(ramp(0, grid), "[2, 4) on axis x lies outside the shape <2, 3>");
  ramp(1, grid);
  EXPECT_EQ(valuesOf(grid), (Values{1, 2, 3, 101, 102, 103}));
}

TEST(LaunchDomain, MayExceedAScatter) {
  const stream line = rampOf({4});
  launchDomain(uint4(2, 0, 0, 0), uint4(50, 1, 1, 1));
  scatterBackwards(line);
  EXPECT_EQ(valuesOf(line), (Values{4, 3, 2, 3}));
}

TEST(Groups, MustDivideTheLaunch) {
  const stream line = zeros({8});
  groupIndex(line);
  EXPECT_EQ(valuesOf(line), (Values{0, 0, 0, 0, 1, 1, 1, 1}));
  EXPECT_ERROR(groupIndex(zeros({6})), "not a multiple of the group size 4");
}

TEST(Iterators, AgreeAsParametersAndAsStreams) {
  const iter down = iter::create<float>({4}, 9, 1);
  const stream taken = stream::create<float>(4);
  take(down, taken);
  EXPECT_EQ(valuesOf<float>(taken), (std::vector<float>{9, 7, 5, 3}));
  EXPECT_EQ(valuesOf<float>(down), valuesOf<float>(taken));

  float sheet[8];
  streamWrite(iter::create<float2>({2, 2}, float2(0, 10), float2(2, 30)), sheet);
  EXPECT_EQ(std::vector(sheet, sheet + 8), (std::vector<float>{0, 10, 1, 10, 0, 20, 1, 20}));
  EXPECT_ERROR(iter::create<float>({2, 2}, 0, 1), "rank 2");
}

void expectRepeats(size_t count) {
  const Values values = randomValues(count);
  Values expected;
  for (const uint value : values) expected.insert(expected.end(), value % 3, value);
  stream variable = streamOf({count}, values);
  repeat(variable, variable);
  EXPECT_EQ(variable.shape(), Shape{expected.size()});
  EXPECT_EQ(valuesOf(variable), expected);
}

TEST(Vout, KeepsOrder) {
  for (const size_t count : {0, 1, 5, 257}) expectRepeats(count);
}

TEST(Vout, KeepsOrderLarge) { expectRepeats(300'001); }

TEST(Vout, PadsTheLastRow) {
  stream pushed;
  repeat(streamOf<uint>({2, 3}, {1, 3, 2, 3, 4, 3}), pushed);
  EXPECT_EQ(pushed.shape(), (Shape{2, 3}));
  EXPECT_EQ(streamCount(pushed), 4U);
  EXPECT_EQ(valuesOf(pushed), (Values{1, 2, 2, 4, 0, 0}));
  repeat(zeros({2, 3}), pushed);
  EXPECT_EQ(pushed.shape(), (Shape{0, 3}));

  const auto odd = std::bit_cast<float>(0x3F800001);
  keepEven(streamOf<float>({2, 2}, {odd, 2, odd, odd}), pushed);
  EXPECT_EQ(valuesOf<float>(pushed), (std::vector<float>{2, INFINITY}));
}

/// Folds each element, in row-major order, into the tile that holds it.
Values foldedTiles(const Values& values, const Shape& from, const Shape& to, size_t tiles) {
  constexpr uint kIdentity = 0x10000;
  Values result(tiles, kIdentity);
  for (size_t index = 0; index < values.size(); ++index) {
    size_t tile = 0;
    size_t pitch = 1;
    size_t rest = index;
    for (unsigned axis = from.rank; axis-- > 0; rest /= from[axis], pitch *= to[axis])
      tile += rest % from[axis] / (from[axis] / to[axis]) * pitch;
    result[tile] = composed(result[tile], values[index]);
  }
  return result;
}

/// A view of that shape with a border of one element.
stream framed(const Shape& shape) {
  Shape outer = shape;
  int64_t high[abi::kMaxRank] = {};
  const int64_t low[] = {1, 1, 1, 1};
  for (unsigned axis = 0; axis < shape.rank; ++axis) {
    outer.extents[axis] += 2;
    high[shape.rank - 1 - axis] = shape[axis] + 1;
  }
  return zeros(outer).domain(shape.rank, low, high);
}

void expectReduction(const Shape& from, const Shape& to) {
  for (const auto make : {zeros, framed}) {
    const stream source = make(from);
    const stream target = make(to);
    const Values values = randomValues(source.elementCount());
    streamRead(source, values.data());
    compose(source, target);
    EXPECT_EQ(valuesOf(target), foldedTiles(values, from, to, target.elementCount()))
        << values.size() << " elements of rank " << from.rank;
    EXPECT_EQ(compose(source), foldedTiles(values, {values.size()}, {1}, 1)[0]);
  }
}

TEST(Reductions, KeepOrder) {
  for (const int count : {1, 2, 127, 128, 129, 4095, 4096, 4097}) expectReduction({count}, {1});
  expectReduction({5}, {5});
  expectReduction({6, 10}, {6, 1});
  expectReduction({6, 10}, {1, 10});
  expectReduction({6, 10}, {3, 2});
  expectReduction({134, 3}, {2, 3});
  expectReduction({4, 4, 6, 6}, {2, 2, 3, 3});
  expectReduction({2, 3, 140, 2}, {2, 3, 2, 2});
}

TEST(Reductions, KeepOrderLarge) {
  expectReduction({1'000'003}, {1});
  expectReduction({3, 2 * 9001}, {3, 2});
  expectReduction({2, 2, 2, 2 * 8200}, {2, 1, 2, 2});
  expectReduction({5003, 17}, {1, 17});
}

TEST(Reductions, SumOnesExactlyLarge) {
  constexpr size_t kCount = 1 << 25;
  EXPECT_EQ(sum(streamOf({kCount}, std::vector<float>(kCount, 1))), float{kCount});
}

TEST(Errors, NameTheKernelAndTheParameter) {
  const stream line = rampOf({4});
  EXPECT_ERROR(blend(0, line, stream(), line), "kernel 'blend': input 'b' is an empty handle");
  EXPECT_ERROR(ramp(0, stream::create<float>(4)),
               "output 'o' needs elements of type uint, but the stream holds float");
  EXPECT_ERROR(split(line, line, zeros({2, 2})),
               "output 'high' has shape <2, 2>, but output 'low' has shape <4>");
  EXPECT_ERROR(mirror(zeros({0}), line), "gather 'g' has no elements");
  EXPECT_ERROR(compose(line, zeros({3})), "does not divide the shape <4>");
  EXPECT_ERROR(compose(zeros({0})), "input 'a' has no elements");
  EXPECT_ERROR(callFromAnotherVersion(), "version");
  EXPECT_EQ(valuesOf(line), (Values{0, 1, 2, 3}));
}

TEST(Errors, CatchBadStreams) {
  EXPECT_ERROR(zeros({-1}), "negative");
  EXPECT_ERROR(zeros({size_t{1} << 32}), "too large");
  EXPECT_ERROR(zeros({SIZE_MAX}), "too large");
  EXPECT_ERROR(zeros({1 << 30, 1 << 30, 1 << 30}), "overflows");
  EXPECT_ERROR(zeros({1 << 24, 1 << 24}), "out of memory");
  EXPECT_ERROR(zeros({4}).domain(2, 5), "[2, 5) on axis x lie outside");
  EXPECT_ERROR(zeros({4}).domain(3, 2), "reversed");
  EXPECT_ERROR(streamRead(zeros({4}), nullptr), "null");
  EXPECT_ERROR(streamWrite(zeros({4}), nullptr), "null");
  EXPECT_ERROR(streamPrint(stream()), "empty handle");
  EXPECT_ERROR(stream().domain(0, 1), "empty handle");
  EXPECT_ERROR(take(iter(), stream::create<float>(4)), "iterator 'i' is an empty handle");
  EXPECT_ERROR(Stream<float>(zeros({1})), "uint cannot be used as a stream of float");
}

TEST(Errors, AreStillRecordedAfterAVout) {
  const unsigned length = 4;
  Stream<uint> pushed(1, &length);
  const Stream<uint> old = pushed;
  repeat(rampOf({3}), pushed);
  mirror(zeros({0}), pushed);
  EXPECT_EQ(pushed.error(), BR_ERROR_KERNEL);
  EXPECT_EQ(old.error(), BR_NO_ERROR);
  EXPECT_EQ(valuesOf(pushed), (Values{1, 2, 2}));
}

TEST(ElementTypes, MatchBySizeIfOneIsOpaque) {
  struct Opaque {
    uint bits;
  };
  const stream line = stream::create<Opaque>(2);
  ramp(4, line);
  EXPECT_EQ(valuesOf(line), (Values{4, 5}));
  EXPECT_ERROR(ramp(0, stream::create<Opaque[2]>(2)), "8 bytes");
}

TEST(SteadyLoops, AllocateAndBuildNothingLarge) {
  const stream state = rampOf({300, 300});
  const auto step = [&](uint bias) {
    const stream scratch = zeros({300, 300});
    blend(bias, state, state, scratch);
    mirror(scratch, state);
    compose(state);
    finish();
  };
  step(0);
  step(1);
  const Counters warm = counters();
  for (uint bias = 2; bias < 10; ++bias) step(bias);
  EXPECT_EQ(counters().allocations, warm.allocations);
  EXPECT_EQ(counters().builds, warm.builds);
}

TEST(Threads, MayCallKernelsAtOnceLarge) {
  static constexpr uint kCalls = 20;
  const stream none = zeros({1});
  std::vector<std::jthread> threads;
  for (const size_t count : {5, 1000, 70'000, 70'000}) {
    threads.emplace_back([none, count] {
      const stream mine = zeros({count});
      for (uint call = 0; call < kCalls; ++call) blend(1, none, mine, mine);
      EXPECT_EQ(valuesOf(mine), Values(count, kCalls));
    });
  }
}

TEST(Threads, MayShareStreamsAndFailAtOnceLarge) {
  const stream shared = rampOf({70'000});
  const uint expected = compose(shared);
  std::vector<std::jthread> threads;
  for (uint thread = 0; thread < 4; ++thread) {
    threads.emplace_back([shared, expected, thread] {
      for (uint turn = 0; turn < 5; ++turn) {
        stream pushed;
        repeat(shared.domain(thread, thread + 3), pushed);
        EXPECT_EQ(streamCount(pushed), 3U);
        EXPECT_ERROR(split(shared, pushed, zeros({5})), "has shape");
        const stream copy = zeros({70'000});
        blend(0, zeros({1}), shared, copy);
        EXPECT_EQ(compose(copy), expected);
      }
    });
  }
}

}  // namespace
}  // namespace brook::test
