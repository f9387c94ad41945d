// What needs a process of its own: the environment, exit, and a failing driver or disk.
#include <CL/cl.h>
#include <dlfcn.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cfenv>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "kernels.h"

namespace {

bool launchesFail = false;
bool waitsFail = false;

}  // namespace

// These come before the OpenCL loader's functions, so that tests can inject failures.
extern "C" cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                                         const size_t* offset, const size_t* global,
                                         const size_t* local, cl_uint waits, const cl_event* events,
                                         cl_event* event) {
  if (launchesFail) return CL_OUT_OF_RESOURCES;
  const auto next = reinterpret_cast<decltype(&clEnqueueNDRangeKernel)>(dlsym(RTLD_NEXT, __func__));
  return next(queue, kernel, rank, offset, global, local, waits, events, event);
}

extern "C" cl_int clFinish(cl_command_queue queue) {
  if (waitsFail) return CL_OUT_OF_RESOURCES;
  return reinterpret_cast<decltype(&clFinish)>(dlsym(RTLD_NEXT, __func__))(queue);
}

namespace brook::test {
namespace {

namespace fs = std::filesystem;
using testing::ExitedWithCode;

using Variables = std::initializer_list<std::pair<const char*, std::string>>;

/// The body of a child process. As in a program's main, nothing catches its errors.
[[noreturn]] void runWith(Variables variables, void (*body)()) noexcept {
  for (const auto& [name, value] : variables) setenv(name, value.c_str(), 1);
  try {
    body();
  } catch (...) {
    std::terminate();
  }
  std::exit(testing::Test::HasFailure() ? 2 : 0);
}

void runKernel() {
  const stream line = stream::create<uint>(3);
  ramp(1, line);
  EXPECT_EQ(valuesOf(line), (Values{1, 2, 3}));
}

class Process : public testing::Test {
protected:
  void SetUp() override {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    // A child runs the test again up to its own statement, and must find its parent's folder.
    if (const char* inherited = std::getenv("BROOK_TEST_FOLDER")) {
      folder_ = inherited;
      return;
    }
    folder_ = fs::path(testing::TempDir()) / ("brook-test-" + std::to_string(getpid()));
    fs::create_directories(folder_);
    setenv("BROOK_TEST_FOLDER", folder_.c_str(), 1);
    isParent_ = true;
  }

  void TearDown() override {
    unsetenv("BROOK_TEST_FOLDER");
    fs::remove_all(folder_);
  }

  fs::path folder_;
  bool isParent_ = false;
};

TEST_F(Process, RefusesUnknownSettingsWithStatusOne) {
  EXPECT_EXIT(runWith({{"BRT_RUNTIME", "vulkan"}}, runKernel), ExitedWithCode(1),
              "^brook: error: unknown device 'vulkan'");
  EXPECT_EXIT(runWith({{"BRT_RUNTIME", "opencl"}, {"BRT_ADAPTER", "no such"}}, runKernel),
              ExitedWithCode(1), "no OpenCL device matches 'no such'");
}

TEST_F(Process, FallsBackToTheCpuOnlyByDefault) {
  const auto expectCpu = [] { EXPECT_TRUE(onCpu()); };
  EXPECT_EXIT(runWith({{"BRT_RUNTIME", "ogl"}, {"OCL_ICD_VENDORS", folder_}}, expectCpu),
              ExitedWithCode(0), "^$");
  EXPECT_EXIT(runWith({{"BRT_RUNTIME", "opencl"}, {"OCL_ICD_VENDORS", folder_}}, runKernel),
              ExitedWithCode(1), "no OpenCL device was found");
}

TEST_F(Process, SurvivesAFailingDriver) {
  const auto body = [] {
    const stream line = streamOf<uint>({3}, {1, 2, 3});
    EXPECT_ERROR(callWithBrokenSource(line), "failed to build kernel 'broken'");
    launchesFail = true;
    EXPECT_ERROR(mirror(line, line), "run kernel 'mirror': CL_OUT_OF_RESOURCES");
    launchesFail = false;
    waitsFail = true;
    EXPECT_ERROR(finish(), "CL_OUT_OF_RESOURCES");
    waitsFail = false;
    mirror(line, line);
    EXPECT_EQ(valuesOf(line), (Values{3, 2, 1}));
  };
  EXPECT_EXIT(runWith({{"BRT_RUNTIME", "opencl"}}, body), ExitedWithCode(0), "");
}

TEST_F(Process, SurvivesExhaustedMemory) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "sanitizers need unlimited address space";
#endif
  const auto body = [] {
    const rlimit limit = {size_t{256} << 20, size_t{256} << 20};
    setrlimit(RLIMIT_AS, &limit);
    EXPECT_ERROR(valuesOf(stream::create<uint>(100'000'000).domain(0, 1)), "out of memory");
    runKernel();
  };
  EXPECT_EXIT(runWith({{"BRT_RUNTIME", "cpu"}}, body), ExitedWithCode(0), "");
}

TEST_F(Process, LetsStreamsOutliveMain) {
  const auto body = [] {
    static stream survivor;
    std::atexit([] { std::fprintf(stderr, "last %u", valuesOf(survivor).back()); });
    survivor = stream::create<uint>(100'000);
    ramp(1, survivor);
  };
  for (const char* device : {"cpu", "opencl"})
    EXPECT_EXIT(runWith({{"BRT_RUNTIME", device}}, body), ExitedWithCode(0), "last 100000");
}

TEST_F(Process, LeavesTheFloatingPointModeAlone) {
  const auto body = [] {
    std::fesetround(FE_UPWARD);
    runKernel();
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
  };
  EXPECT_EXIT(runWith({{"BRT_RUNTIME", "opencl"}}, body), ExitedWithCode(0), "");
}

TEST_F(Process, TreatsABadCacheAsAMiss) {
  const auto body = [] {
    runKernel();
    std::fprintf(stderr, "%s", counters().cacheHits ? "hit" : "miss");
  };
  const auto expect = [&](const fs::path& cache, const char* outcome) {
    EXPECT_EXIT(
        runWith({{"BRT_RUNTIME", "opencl"}, {"BRT_CACHE", "1"}, {"BRT_CACHE_DIR", cache}}, body),
        ExitedWithCode(0), outcome);
  };
  expect(folder_, "miss");
  expect(folder_, "hit");
  const fs::path entry = isParent_ ? fs::directory_iterator(folder_)->path() : folder_;
  if (isParent_) {
    std::fstream file(entry, std::ios::in | std::ios::out | std::ios::binary);
    file.seekp(-20, std::ios::end) << "damage";
  }
  expect(folder_, "miss");
  expect(folder_, "hit");
  expect("/dev/null/cache", "miss");
}

TEST_F(Process, ProfilesAndTraces) {
  const fs::path trace = folder_ / "trace.json";
  EXPECT_EXIT(
      runWith({{"BRT_RUNTIME", "cpu"}, {"BRT_PROFILE", "1"}, {"BRT_TRACE", trace}}, runKernel),
      ExitedWithCode(0), " 1 +[0-9.]+  ramp");
  std::ifstream file(trace);
  const std::string text(std::istreambuf_iterator<char>(file), {});
  EXPECT_PRED_FORMAT2(testing::IsSubstring, R"({"name":"streamWrite","ph":"X")", text);
  EXPECT_TRUE(text.starts_with("[") && text.ends_with("}]\n"));
}

}  // namespace
}  // namespace brook::test
