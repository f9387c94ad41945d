// One program holds the tests of all topics, so that the C++ library's headers are compiled once.
// An argument picks one topic.
#include "clusters.h"
#include "keyed.h"
#include "scans.h"
#include "sorts.h"

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*run)();
  } topics[] = {
      // First, while the pool is still empty.
      {"scratch", testScratchMemory}, {"min_max", testMinMax},   {"scan", testScans},
      {"compact", testCompaction},    {"radix", testRadixSorts}, {"rows", testRowSorts},
      {"sets", testClusterSets},      {"k_means", testKMeans},   {"fill", testFill},
      {"histogram", testHistograms},  {"runs", testRuns},        {"search", testSearches}};
  for (const auto& topic : topics) {
    if (argc < 2 || strcmp(argv[1], topic.name) == 0) topic.run();
  }
}
