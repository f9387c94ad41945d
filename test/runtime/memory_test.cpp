// Transfers, padding, and the sharing and handing over of memory.
#include "brook/memory.h"

#include <numeric>

#include "kernels.h"

namespace brook::test {
namespace {

const abi::ElementType* const kUint = ElementTraits<uint>::get();

stream counting(const Shape& shape) {
  const stream result(kUint, shape);
  Values values(result.elementCount());
  std::iota(values.begin(), values.end(), 0);
  result.read(values.data());
  return result;
}

TEST(Transfers, RefuseNumbersOfAnotherKind) {
  const stream reals = stream::create<float>(4);
  double wide[4] = {};
  std::vector<int> whole(4);
  EXPECT_ERROR(streamRead(reals, wide), "data is of type double, but the stream holds float");
  EXPECT_ERROR(streamWrite(reals, whole.data()), "data is of type int");
  EXPECT_ERROR(stream::create<long>(2).read(whole.data()), "the stream holds long");
}

TEST(Transfers, TakeUnsignedWordsAsBits) {
  const stream reals = stream::create<float>(2);
  const uint bits[2] = {0x3F800000, 0xC0000000};
  streamRead(reals, bits);
  EXPECT_EQ(valuesOf<float>(reals), (std::vector<float>{1, -2}));
  EXPECT_ERROR(streamRead(stream::create<double>(1), bits), "the stream holds double");
}

TEST(Transfers, TakeWhatOldProgramsPass) {
  float components[2][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
  const stream vectors = stream::create<float4>(2);
  streamRead(vectors, components);
  const stream matrix = stream::create<float>(2, 4);
  streamRead(matrix, components[0]);
  char bytes[32];
  streamWrite(vectors, bytes);
  streamRead(vectors, static_cast<const void*>(bytes));
  EXPECT_EQ(valuesOf<float>(matrix).back(), 8);
  EXPECT_EQ(valuesOf<float4>(vectors).back().w, 8);

  const uint pixel = 0x04030201;
  const stream packed = stream::create<fixed4>(1);
  streamRead(packed, &pixel);
  EXPECT_EQ(valuesOf<fixed4>(packed)[0].y, 2);
}

TEST(Transfers, RefuseAnArrayThatIsTooShort) {
  const stream line = counting({8});
  uint few[7] = {};
  uint enough[9] = {};
  EXPECT_ERROR(streamWrite(line, few), "array has 28 bytes, but the stream of shape <8> has 32");
  EXPECT_ERROR(line.read(few), "array has 28 bytes");
  streamWrite(line, enough);
  EXPECT_EQ(enough[7], 7U);
}

TEST(Assign, CopiesBetweenViewsThatOverlap) {
  const stream table = counting({3, 3});
  table.domain(int2(1, 1), int2(3, 3)).assign(table.domain(int2(0, 0), int2(2, 2)));
  EXPECT_EQ(valuesOf(table), (Values{0, 1, 2, 3, 0, 1, 6, 3, 4}));
}

TEST(Padding, IsCountedUntilItIsWritten) {
  const auto pushThree = [] {
    stream pushed;
    repeat(streamOf<uint>({2, 4}, {1, 2, 0, 0, 0, 0, 0, 0}), pushed);
    return pushed;
  };
  const stream kept = pushThree();
  EXPECT_EQ(streamCount(kept.domain(1, 4)), 2U);
  ramp(0, kept.domain(0, 3));
  launchDomain(uint4(0), uint4(2, 1, 1, 1));
  ramp(0, kept);
  EXPECT_EQ(streamCount(kept), 3U);

  using Writer = void (*)(const stream&);
  for (const Writer write : std::initializer_list<Writer>{
           [](const stream& s) { ramp(0, s); }, [](const stream& s) { ramp(0, s.domain(3, 4)); },
           [](const stream& s) { s.read(Values(4).data()); },
           [](const stream& s) { s.assign(counting({1, 4})); },
           [](const stream& s) { compose(counting({2, 4}), s); }}) {
    const stream padded = pushThree();
    write(padded);
    EXPECT_EQ(streamCount(padded), 4U);
  }
}

TEST(Reinterpret, SharesWhatIsDenseAndCopiesTheRest) {
  const stream table = counting({4, 4});
  const stream lower = memory::reinterpret(table.domain(int2(0, 2), int2(4, 4)), kUint, {4, 2});
  const stream column = memory::reinterpret(table.domain(int2(1, 0), int2(2, 4)), kUint, {4});
  const stream pairs = memory::reinterpret(table, ElementTraits<uint2>::get(), {3});
  ramp(50, table.domain(int2(0, 3), int2(4, 4)));
  EXPECT_EQ(valuesOf(lower), (Values{8, 9, 10, 11, 50, 51, 52, 53}));
  EXPECT_EQ(valuesOf(column), (Values{1, 5, 9, 13}));
  EXPECT_EQ(valuesOf<uint2>(pairs).back().y, 5U);
  EXPECT_ERROR(memory::reinterpret(table, kUint, {17}), "has 68 bytes, but the stream has 64");
}

TEST(Reinterpret, AliasesLikeAnyView) {
  const stream table = counting({2, 3});
  const stream row = memory::reinterpret(table, kUint, {6});
  blend(0, row.domain(2, 5), stream::create<uint>(1), table.domain(int2(0, 1), int2(3, 2)));
  EXPECT_EQ(valuesOf(row), (Values{0, 1, 2, 6, 9, 12}));
}

TEST(Donate, MovesNoByteBetweenWholeStreams) {
  const stream whole = stream::create<uint>(2, 2);
  const stream table = counting({2, 3});
  const memory::Donation donations[] = {{counting({4}), whole},
                                        {counting({2}), table.domain(int2(2, 0), int2(3, 2))}};
  const uint64_t allocations = counters().allocations;
  memory::donate(donations, 2);
  EXPECT_EQ(counters().allocations, allocations);
  EXPECT_EQ(valuesOf(whole), (Values{0, 1, 2, 3}));
  EXPECT_EQ(valuesOf(table), (Values{0, 1, 0, 3, 4, 1}));
}

TEST(Donate, MakesAllOrNone) {
  const stream first = stream::create<uint>(2);
  const memory::Donation donations[] = {{counting({2}), first}, {counting({3}), counting({4})}};
  EXPECT_ERROR(memory::donate(donations, 2), "the donor has 12 bytes, but the recipient has 16");
  EXPECT_EQ(valuesOf(first), Values(2));
}

}  // namespace
}  // namespace brook::test
