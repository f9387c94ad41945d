// streamClusterSets and k-means.
#pragma once

#include "scans.h"

/// Sorted and distinct.
using Labels = std::vector<int>;

inline bool contains(const Labels& outer, const Labels& inner) {
  return std::includes(outer.begin(), outer.end(), inner.begin(), inner.end());
}

/// The documented rule, word for word.
inline std::vector<Labels> clustersOf(const std::vector<Labels>& given, int capacity) {
  std::vector<Labels> sets;
  for (size_t i = 0; i < given.size(); i++) {
    bool isDropped = given[i].empty();
    for (size_t j = 0; j < given.size(); j++)
      isDropped |= contains(given[j], given[i]) && (given[j] != given[i] || j < i);
    if (!isDropped) sets.push_back(given[i]);
  }
  while (true) {
    std::tuple best(-1, 0, 0);
    size_t target = 0;
    Labels merged, united;
    for (size_t i = 0; i < sets.size(); i++) {
      for (size_t j = i + 1; j < sets.size(); j++) {
        united.clear();
        std::set_union(sets[i].begin(), sets[i].end(), sets[j].begin(), sets[j].end(),
                       std::back_inserter(united));
        const int a = sets[i].size(), b = sets[j].size(), size = united.size();
        const std::tuple score(a + b - size, abs(a - b), size);
        if (size > capacity || score <= best) continue;
        best = score;
        target = i;
        merged = united;
      }
    }
    if (merged.empty()) return sets;
    sets[target] = merged;
    std::erase_if(sets, [&](const Labels& set) { return set != merged && contains(merged, set); });
  }
}

inline void checkClusterSets(int count, int longest, int universe, int capacity) {
  GIVEN("%d sets of up to %d of %d labels, capacity %d", count, longest, universe, capacity);
  std::vector<int> cells(count * longest), lengths;
  for (int& label : cells) label = randomBelow(universe) * 0x40000001U;
  std::vector<Labels> sets;
  for (int i = 0; i < count; i++) {
    lengths.push_back(randomBelow(longest + 1));
    Labels set(cells.begin() + i * longest, cells.begin() + i * longest + lengths.back());
    std::sort(set.begin(), set.end());
    set.erase(std::unique(set.begin(), set.end()), set.end());
    sets.push_back(set);
  }

  const std::vector<Labels> expected = clustersOf(sets, capacity);
  std::vector<int> labels, sizes, assignment;
  for (const Labels& cluster : expected) {
    labels.insert(labels.end(), cluster.begin(), cluster.end());
    sizes.push_back(cluster.size());
    labels.resize(sizes.size() * capacity);
  }
  for (const Labels& set : sets) {
    const auto home = std::find_if(expected.begin(), expected.end(),
                                   [&](const Labels& cluster) { return contains(cluster, set); });
    assignment.push_back(home == expected.end() ? -1 : home - expected.begin());
  }

  stream actual[3];
  const size_t found = streamClusterSets(upload(cells, {count, longest}), upload(lengths), capacity,
                                         actual[0], actual[1], actual[2]);
  EXPECT(found == expected.size() && actual[0].shape() == Shape(found, capacity));
  EXPECT(holds(actual[0], labels) && holds(actual[1], sizes) && holds(actual[2], assignment));
}

inline void testClusterSets() {
  checkClusterSets(0, 4, 5, 4);
  checkClusterSets(3, 0, 5, 0);
  checkClusterSets(1, 3, 5, 3);
  checkClusterSets(9, 4, 12, 5);
  checkClusterSets(8, 9, 200, 40);
  for (int trial = 0; trial < (isNative() ? 60 : isSimulated() ? 0 : 4); trial++) {
    const int longest = 1 + randomBelow(20);
    checkClusterSets(2 + randomBelow(70), longest, 2 + randomBelow(trial % 2 ? 30 : 400),
                     longest + randomBelow(trial % 3 ? 6 : 90));
  }
  if (!isSimulated()) checkClusterSets(300, 8, 40, 15);

  stream result;
  const stream sets = upload<int>({1, 1, 2, 1, 2, 3}, {2, 3}), lengths = upload<int>({3, 3});
  EXPECT_REFUSAL("set 1", streamClusterSets(sets, lengths, 2, result, result, result));
  EXPECT_REFUSAL("'capacity'", streamClusterSets(sets, lengths, -1, result, result, result));
  EXPECT(result.isNull());
}

/// The points are small whole numbers, so that sums are exact. A device may fuse a multiply with an
/// add, so its labels are checked to be nearest within rounding, and its means to follow from them.
template <class T>
void checkKMeans(int count, int centerCount) {
  constexpr int kWidth = sizeof(T) / sizeof(float);
  GIVEN("%d points of width %d, %d centers", count, kWidth, centerCount);
  std::vector<float> points(count * kWidth), centers(centerCount * kWidth);
  for (float& value : points) value = randomBelow(100);
  for (float& value : centers) value = randomBelow(100);
  centers.back() = 9000;
  const stream data = stream::create<T>(count), moving = stream::create<T>(centerCount),
               whole = stream::create<T>(centerCount);
  streamRead(data, points.data());
  streamRead(moving, centers.data());
  streamRead(whole, centers.data());

  stream labels;
  std::vector<int> previous(count, -1);
  int iterations = 0;
  for (bool hasChanged = true; hasChanged && iterations < 6; iterations++) {
    EXPECT(streamKMeans(data, moving, labels, 1) == 1);
    const std::vector<int> assigned = download<int>(labels);
    std::vector<float> sums(centers.size()), members(centerCount), actual(centers.size());
    for (int i = 0; i < count; i++) {
      std::vector<double> distances(centerCount);
      for (size_t at = 0; at < centers.size(); at++) {
        const double gap = points[i * kWidth + at % kWidth] - centers[at];
        distances[at / kWidth] += gap * gap;
      }
      const auto nearest = std::min_element(distances.begin(), distances.end());
      EXPECT(distances.at(assigned[i]) <= *nearest * 1.00001);
      EXPECT(iterations > 0 || assigned[i] == nearest - distances.begin());
      members[assigned[i]]++;
      for (int c = 0; c < kWidth; c++) sums[assigned[i] * kWidth + c] += points[i * kWidth + c];
    }
    for (size_t at = 0; at < centers.size(); at++)
      if (members[at / kWidth] != 0) centers[at] = sums[at] / members[at / kWidth];
    streamWrite(moving, actual.data());
    EXPECT(actual == centers);
    hasChanged = assigned != previous;
    previous = assigned;
  }
  EXPECT(streamKMeans(data, whole, labels, 6) == iterations);
  EXPECT(holds(labels, previous) && holds(whole, download<T>(moving)));
}

/// The dense copy of a view is large enough here for calls on it to be deferred.
inline void testSeedsOfALargeView() {
  GIVEN("a view with gaps");
  std::vector<float> values(300 * 302), seeds(4);
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(1000 + i % 977);
  const brook::Stream<float> whole(brook::Shape{300, 302}, values);
  const stream centers = stream::create<float>(4);
  streamKMeansPlusPlus(whole.domain(int2(1, 0), int2(301, 300)), centers, 1);
  centers.write(seeds.data());
  for (const float seed : seeds) EXPECT(seed >= 1000);
}

/// Three tight clusters around `origin`, `step` apart, among points that are not finite.
inline void checkKMeansAt(float origin, float step) {
  GIVEN("clusters at %g, %g apart", origin, step);
  const int count = isSimulated() ? 30 : 30000;
  std::vector<float2> points(count);
  std::vector<int> expected(count);
  double sums[3] = {}, members[3] = {};
  for (int i = 0; i < count; i++) {
    const int cluster = i % 3;
    points[i] = float2(origin + step * (cluster + (randomBelow(9) - 4) / 32.0f), origin);
    expected[i] = i == 4 || i == 8 ? -1 : cluster;
    if (expected[i] < 0) continue;
    sums[cluster] += points[i].x;
    members[cluster]++;
  }
  points[4].y = NAN;
  points[8].x = INFINITY;
  const stream data = upload(points);
  const stream centers = upload(std::vector(points.begin(), points.begin() + 3));
  stream labels;
  streamKMeans(data, centers, labels, 10);
  EXPECT(holds(labels, expected));
  const std::vector<float2> found = download<float2>(centers);
  for (int cluster = 0; cluster < 3; cluster++) {
    const double mean = sums[cluster] / members[cluster];
    EXPECT(fabs(found[cluster].x - mean) <= 1e-7 * fabs(mean) + 1e-6 * step);
    EXPECT(found[cluster].y == origin);
  }

  // With one point in each cluster, k-means++ must choose them all.
  const stream few = upload(std::vector{points[4], points[0], points[8], points[1], points[2]});
  streamKMeansPlusPlus(few, centers, 5);
  streamKMeans(few, centers, labels, 1);
  std::vector<int> chosen = download<int>(labels);
  std::sort(chosen.begin(), chosen.end());
  EXPECT(chosen == std::vector{-1, -1, 0, 1, 2});
}

inline void testKMeans() {
  checkKMeansAt(1.7e9f, 1024);
  checkKMeansAt(48.85f, 0.001f);
  checkKMeansAt(1e20f, 1e20f);
  checkKMeansAt(-3e38f, 1.5e38f);
  checkKMeansAt(1e-25f, 1e-25f);
  if (isNative()) testSeedsOfALargeView();
  checkKMeans<float>(0, 2);
  checkKMeans<float>(1, 1);
  checkKMeans<float2>(12, 3);
  if (!isSimulated()) {
    checkKMeans<float>(1000, 40);
    checkKMeans<float3>(257, 17);
    checkKMeans<float4>(70000, 5);
  }

  GIVEN("three distinct points, one of them frequent");
  std::vector<float> points(30, 5);
  points[7] = 6;
  points[29] = -400;
  const stream data = upload(points), centers = stream::create<float>(4);
  int firstIsFrequent = 0;
  const int seeds = isSimulated() ? 1 : 20;
  for (int seed = 0; seed < seeds; seed++) {
    streamKMeansPlusPlus(data, centers, seed);
    std::vector<float> chosen = download<float>(centers);
    streamKMeansPlusPlus(data, centers, seed);
    EXPECT(holds(centers, chosen));
    firstIsFrequent += chosen[0] == 5;
    EXPECT(std::count(points.begin(), points.end(), chosen.back()) > 0);
    chosen.pop_back();
    std::sort(chosen.begin(), chosen.end());
    EXPECT(chosen == std::vector<float>{-400, 5, 6});
  }
  EXPECT(firstIsFrequent >= seeds * 3 / 4);

  stream labels;
  EXPECT_REFUSAL("'centers'", streamKMeans(data, stream::create<float2>(2), labels, 1));
  EXPECT_REFUSAL("'centers'", streamKMeans(data, stream::create<float>(0), labels, 1));
  EXPECT_REFUSAL("'maxIterations'", streamKMeans(data, centers, labels, -1));
  EXPECT_REFUSAL("'points'", streamKMeansPlusPlus(stream::create<float>(0), centers, 1));
}
