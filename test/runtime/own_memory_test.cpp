// Wrapped memory, transfers with a pitch, and reshaping. test/programs/own_memory.br has the
// layouts.
#include <atomic>
#include <numeric>
#include <thread>

#include "brook/Stream.h"
#include "brook/memory.h"
#include "kernels.h"

namespace brook::test {
namespace {

using Words = Stream<uint>;

Values countingTo(size_t count) {
  Values values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

TEST(Wrap, GivesTheMemoryBackInThreeWays) {
  Values memory = {1, 3};
  const Words one(Values{1, 1});
  {
    const Words wrapped = Words::wrap(memory);
    addOdd(one, wrapped);
    wrapped.finish();
    EXPECT_EQ(memory, (Values{2, 4}));
    memory[0] = 10;
    addOdd(one, wrapped);
    finish();
    EXPECT_EQ(memory, (Values{11, 5}));
    memory[1] = 20;
    addOdd(one.domain(0, 1), wrapped.domain(0, 1));
  }
  EXPECT_EQ(memory, (Values{12, 20}));
}

TEST(Wrap, TakesNoMemoryOnTheCpu) {
  if (!onCpu()) GTEST_SKIP() << "other devices copy";
  Values memory(3 << 20);
  const Words wrapped = Words::wrap(memory.data() + 1, {1 << 10, 1 << 11}, sizeof(uint) << 11 | 4);
  ramp(0, Words(Shape{1}));
  const uint64_t before = counters().allocations;
  ramp(7, wrapped);
  EXPECT_EQ(memory[2], 8U);
  EXPECT_EQ(counters().allocations, before);
}

TEST(Wrap, IsReadAtTheCallLarge) {
  Values memory(1 << 17, 1);
  const Words wrapped = Words::wrap(memory);
  const Words result(wrapped.shape());
  blend(0, wrapped, wrapped, result);
  wrapped.finish();
  memory.assign(memory.size(), 9);
  EXPECT_EQ(result.toVector(), Values(memory.size(), 4));
}

TEST(Wrap, RefusesBadArguments) {
  Values memory(12);
  EXPECT_ERROR(Words::wrap(memory.data(), {3, 4}, 15), "less than the 16 of a row [R0101]");
  EXPECT_ERROR(Words::wrap(memory.data(), {3, 4}, -16), "-16 bytes is negative or too large");
  EXPECT_ERROR(Words::wrap(memory, {3, 4}, 20), "has 48 bytes, but the shape <3, 4> needs 56");
  EXPECT_ERROR(Words::wrap(static_cast<uint*>(nullptr), {1}), "null");
  EXPECT_EQ(Words::wrap(static_cast<uint*>(nullptr), {0, 4}).elementCount(), 0U);
  const size_t pitches[] = {20, 16};
  EXPECT_ERROR(stream::wrap(ElementTraits<uint>::get(), memory.data(), {2, 2, 2}, pitches,
                            stream::Access::ReadWrite),
               "less than the 24 of a slice [R0101]");
}

TEST(Wrap, NeverWritesConstantMemory) {
  const Values memory = {1, 2};
  const Words wrapped = Words::wrap(memory);
  const Words other(Shape{2});
  EXPECT_ERROR(ramp(0, wrapped), "output 'o' wraps read-only memory [R0104]");
  EXPECT_ERROR(scatterBackwards(wrapped.domain(0, 1)), "[R0104]");
  EXPECT_ERROR(compose(other, wrapped.reshape({1, 2})), "[R0104]");
  EXPECT_ERROR(wrapped.read(memory), "[R0104]");
  EXPECT_ERROR(wrapped.assign(other), "[R0104]");
  const memory::Donation donation = {other, wrapped};
  EXPECT_ERROR(memory::donate(&donation, 1), "[R0104]");
  EXPECT_EQ(wrapped.toVector(), (Values{1, 2}));
}

TEST(Wrap, OverlappingStreamsActLikeViews) {
  Values memory = countingTo(6);
  const Words low = Words::wrap(memory.data(), {4});
  const Words high = Words::wrap(memory.data() + 2, 4);
  blend(0, low, low, high);
  EXPECT_EQ(low.toVector(), (Values{0, 1, 0, 4}));
  mirror(high, low);
  EXPECT_EQ(high.toVector(), (Values{4, 0, 8, 12}));
  high.assign(low);
  low.finish();
  EXPECT_EQ(memory, (Values{12, 8, 12, 8, 4, 0}));
  EXPECT_ERROR(split(low, low, high), "[R0105]");
}

TEST(Wrap, InterleavedStreamsDoNotOverlap) {
  Values memory(8);
  const Words left = Words::wrap(memory.data(), {2, 2}, 4 * sizeof(uint));
  const Words right = Words::wrap(memory.data() + 2, {2, 2}, 4 * sizeof(uint));
  split(Words({2, 2}, Values{0x10002, 0x30004, 0x50006, 0x70008}), left, right);
  finish();
  EXPECT_EQ(memory, (Values{2, 4, 1, 3, 6, 8, 5, 7}));
}

TEST(Wrap, TransfersMayUseTheWrappedMemory) {
  Values memory = countingTo(5);
  const Words wrapped = Words::wrap(memory.data(), {4});
  wrapped.read(memory.data() + 1);
  wrapped.write(memory.data() + 1);
  wrapped.finish();
  EXPECT_EQ(memory, (Values{1, 1, 2, 3, 4}));
}

TEST(Wrap, TakesADonationByCopy) {
  Values memory(3);
  const memory::Donation donation = {Words(Values{7, 8}), Words::wrap(memory.data(), {2, 1}, 8)};
  memory::donate(&donation, 1);
  finish();
  EXPECT_EQ(memory, (Values{7, 0, 8}));
}

TEST(Wrap, SurvivesAnotherThreadsFinishLarge) {
  std::atomic<bool> isDone = false;
  std::thread finisher([&] {
    while (!isDone) {
      finish();
      std::this_thread::yield();
    }
  });
  const Words one(Values{1});
  for (uint round = 0; round < 50; ++round) {
    Values memory = {round};
    {
      const Words wrapped = Words::wrap(memory);
      addOdd(one, wrapped);
      addOdd(one, wrapped);
    }
    EXPECT_EQ(memory[0], round + 2);
  }
  isDone = true;
  finisher.join();
}

TEST(Pitch, SkipsTheGapsInBothDirections) {
  uint padded[2][3] = {{1, 2, 77}, {3, 4, 77}};
  const Words table(Shape{3, 3});
  const Words corner = table.domain(int2(1, 1), int2(3, 3));
  streamRead(corner, padded, sizeof padded[0]);
  EXPECT_EQ(table.toVector(), (Values{0, 0, 0, 0, 1, 2, 0, 3, 4}));
  table.domain(int2(0, 1), int2(2, 3)).write(padded[0], sizeof padded[0]);
  EXPECT_EQ(Values(padded[1], padded[1] + 3), (Values{0, 3, 77}));
  EXPECT_EQ(padded[0][2], 77U);
  corner.write(static_cast<void*>(padded), 0);
  EXPECT_EQ(padded[0][2], 3U);
  EXPECT_ERROR(corner.read(padded, 7), "less than the 8 of a row [R0101]");
  EXPECT_ERROR(corner.write(padded, 20), "has 24 bytes, but the stream of shape <2, 2> needs 28");
}

TEST(Reshape, SharesTheElementsOfAViewThatStartsAnywhere) {
  const Words line(countingTo(9));
  const Words table = line.domain(2, 8).reshape({2, 3});
  EXPECT_EQ(table.domain(int2(0, 0), int2(2, 2)).toVector(), (Values{2, 3, 5, 6}));
  const Words shifted = line.domain(3, 9).reshape({2, 3});
  blend(0, table.domain(int2(1, 0), int2(3, 2)), Words(Shape{1}),
        shifted.domain(int2(1, 0), int2(3, 2)));
  EXPECT_EQ(line.toVector(), (Values{0, 1, 2, 3, 9, 12, 6, 18, 21}));
}

TEST(Reshape, RefusesAnotherCountAndGaps) {
  Values memory = countingTo(10);
  const Words padded = Words::wrap(memory, {2, 4}, 5 * sizeof(uint));
  EXPECT_ERROR(padded.reshape({3, 3}),
               "has 9 elements, but the stream of shape <2, 4> has 8 [R0102]");
  EXPECT_ERROR(padded.reshape(8), "[R0103]");
  EXPECT_ERROR(Words(Shape{2, 4}).domain(int2(0, 0), int2(2, 2)).reshape({4}), "[R0103]");
  const Words row = padded.domain(int2(0, 1), int2(4, 2)).reshape({2, 2});
  EXPECT_EQ(row.domain(int2(1, 0), int2(2, 2)).toVector(), (Values{6, 8}));
}

}  // namespace
}  // namespace brook::test
