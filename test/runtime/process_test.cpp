// What needs a process of its own: the environment, exit, and a failing driver or disk.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bit>
#include <cfenv>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <limits>
#include <mutex>
#include <set>
#include <thread>

#include "brook/Device.h"
#include "brook/Stream.h"
#include "faulty_driver.h"
#include "kernels.h"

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

#define EXPECT_DRIVER_ERROR(function, statement, part) \
  EXPECT_ERROR(const DriverFault fault(function); statement, part)

TEST_F(Process, SurvivesAFailingDriver) {
  const auto body = [] {
    EXPECT_DRIVER_ERROR("clCreateCommandQueue", runKernel(), "create a command queue");
    stream line = streamOf<uint>({3}, {1, 2, 3});
    const stream unused = stream::create<uint>(3);
    const Values other = {7, 8, 9};
    EXPECT_ERROR(callWithBrokenSource(line), "failed to build kernel 'broken'");
    EXPECT_DRIVER_ERROR("clCreateBuffer", ramp(0, stream::create<uint>(9999)), "out of memory");
    EXPECT_DRIVER_ERROR("clCreateKernel", mirror(line, line), "load kernel 'mirror'");
    EXPECT_DRIVER_ERROR("clEnqueueNDRangeKernel", mirror(line, line),
                        "run kernel 'mirror': CL_OUT_OF_RESOURCES");
    EXPECT_DRIVER_ERROR("clEnqueueNDRangeKernel", compose(line), "run kernel 'compose'");
    EXPECT_DRIVER_ERROR("clEnqueueReadBuffer", repeat(line, line), "copy data from the device");
    EXPECT_DRIVER_ERROR("clEnqueueWriteBuffer", streamRead(line, other.data()), "to the device");
    EXPECT_DRIVER_ERROR("clEnqueueFillBuffer", addOdd(unused, line), "clear a stream");
    EXPECT_DRIVER_ERROR("clEnqueueCopyBuffer", line.assign(unused), "copy a stream");
    EXPECT_DRIVER_ERROR("clFinish", finish(), "finish its work: CL_OUT_OF_RESOURCES");
    mirror(line, line);
    EXPECT_EQ(valuesOf(line), (Values{3, 2, 1}));
    EXPECT_EQ(valuesOf(unused), Values(3));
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
    const stream kept = streamOf<uint>({3}, {1, 2, 3});
    const stream huge = stream::create<uint>(100'000'000);
    EXPECT_ERROR(valuesOf(huge.domain(0, 1)), "out of memory: device 'cpu'");
    EXPECT_ERROR(mirror(huge, kept), "out of memory: device 'cpu'");
    EXPECT_ERROR(streamPrint(huge), "out of memory: the host");
    EXPECT_ERROR(huge.domain(1, 90'000'001).assign(huge.domain(0, 90'000'000)), "out of memory");
    EXPECT_EQ(valuesOf(kept), (Values{1, 2, 3}));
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

TEST_F(Process, RunsNewKernelsOnOldStreamsAfterMain) {
  const auto body = [] {
    static stream survivor;
    static stream pending;
    std::atexit([] {
      const uint corner = valuesOf(survivor.domain(int2(1, 1), int2(3, 3))).back();
      const stream mirrored = stream::create<uint>(100'000);
      mirror(pending, mirrored);
      std::fprintf(stderr, "%u %u on %s", corner, valuesOf(mirrored).front(), deviceName());
    });
    survivor = stream::create<uint>(4, 4);
    streamRead(survivor, Values{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}.data());
    pending = stream::create<uint>(100'000);
    std::thread([] { ramp(1, pending); }).join();
  };
  for (const char* device : {"cpu", "opencl"}) {
    EXPECT_EXIT(runWith({{"BRT_RUNTIME", device}}, body), ExitedWithCode(0), "10 100000 on cpu");
  }
}

TEST_F(Process, LeavesTheFloatingPointModeAlone) {
  const auto body = [] {
    std::fesetround(FE_UPWARD);
    feenableexcept(FE_DIVBYZERO);
    const int traps = fegetexcept();
    runKernel();
    compose(stream::create<uint>(1'000'000));
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    EXPECT_EQ(fegetexcept(), traps);
    const volatile float least = std::numeric_limits<float>::denorm_min();
    const volatile float twice = least + least;
    EXPECT_EQ(std::bit_cast<uint>(float{twice}), 2U);
  };
  for (const char* device : {"cpu", "opencl"})
    EXPECT_EXIT(runWith({{"BRT_RUNTIME", device}}, body), ExitedWithCode(0), "");
}

TEST_F(Process, ForgetsTheFloatingPointModeOfEarlierCalls) {
  const auto body = [] {
    constexpr size_t kCount = 1'000'000;
    std::vector<float> values(kCount, 0);
    values[0] = 1;
    values[1] = 1e-20F;
    std::fesetround(FE_UPWARD);
    const stream terms = streamOf({kCount}, values);
    EXPECT_GT(sum(terms), 1);
    std::fesetround(FE_TONEAREST);
    EXPECT_EQ(sum(terms), 1);
  };
  EXPECT_EXIT(runWith({{"BRT_RUNTIME", "cpu"}}, body), ExitedWithCode(0), "");
}

/// Uses the runtime on a thread of its own. If this one holds the lock, that never ends.
void workOnAnotherThread() {
  std::thread([] {
    useDevices(getDevices("cpu", nullptr), 1);
    runKernel();
  }).join();
  std::fputs("worked ", stderr);
}

TEST_F(Process, HoldsNoLockWhileItWaits) {
  const auto onOpencl = [] {
    alarm(120);
    const stream line = stream::create<uint>(9);
    stream pushed;
    const DuringWaits waits(workOnAnotherThread);
    ramp(1, line);
    finish();
    EXPECT_EQ(valuesOf(line).back(), 9U);
    compose(line);
    repeat(line, pushed);
  };
  EXPECT_EXIT(runWith({{"BRT_RUNTIME", "opencl"}}, onOpencl), ExitedWithCode(0), "(worked ){4}");
  const auto onCpu = [] {
    alarm(120);
    visitTasks(workOnAnotherThread, stream::create<ulong>(1));
  };
  EXPECT_EXIT(runWith({{"BRT_RUNTIME", "cpu"}}, onCpu), ExitedWithCode(0), "worked");
}

/// The number of threads that take part in a launch, whose tasks wait until `expected` have come.
size_t threadsInALaunch(size_t expected) {
  static std::mutex mutex;
  static std::set<std::thread::id> seen;
  static size_t wanted = 0;
  seen.clear();
  wanted = expected;
  const auto arrive = [] {
    const std::lock_guard lock(mutex);
    seen.insert(std::this_thread::get_id());
    return seen.size() >= wanted;
  };
  visitTasks(
      [] {
        while (!decltype(arrive)()()) std::this_thread::yield();
      },
      stream::create<ulong>(1 << 16));
  return seen.size();
}

TEST_F(Process, UsesAsManyThreadsAsItIsTold) {
  const auto body = [] {
    alarm(120);
    EXPECT_EQ(threadsInALaunch(1), 1U);
    setCpuThreads(5);
    EXPECT_EQ(threadsInALaunch(5), 5U);
    EXPECT_ERROR(setCpuThreads(1 << 20), "the limit is 1024");
  };
  EXPECT_EXIT(runWith({{"BRT_RUNTIME", "cpu"}, {"BRT_THREADS", "1"}}, body), ExitedWithCode(0), "");
  EXPECT_EXIT(runWith({{"BRT_RUNTIME", "cpu"}, {"BRT_THREADS", "two"}}, runKernel),
              ExitedWithCode(1), "BRT_THREADS must be a number from 0 to 1024, not 'two'");
}

/// Runs `child` in a fork, which leaves through `exit`.
void expectChildToPass(const auto& child) {
  const pid_t process = fork();
  if (process == 0) {
    alarm(120);
    child();
    std::exit(testing::Test::HasFailure() ? 2 : 0);
  }
  int status = -1;
  waitpid(process, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST_F(Process, GoesOnInTheChildOfAFork) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "sanitizers do not support the fork of a process with threads";
#endif
  const auto onCpu = [] {
    const stream shared = stream::create<uint>(1'000'000);
    ramp(1, shared);
    const uint expected = compose(shared);
    const std::jthread busy([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) compose(shared);
    });
    for (int turn = 0; turn < 5; ++turn)
      expectChildToPass([&] { EXPECT_EQ(compose(shared), expected); });
  };
  EXPECT_EXIT(runWith({{"BRT_RUNTIME", "cpu"}}, onCpu), ExitedWithCode(0), "");
  const auto onOpencl = [] {
    const stream line = stream::create<uint>(1'000'000);
    ramp(1, line);
    finish();
    ramp(2, line);
    expectChildToPass([&] {
      EXPECT_ERROR(valuesOf(line), "OpenCL cannot be used in the child");
      EXPECT_ERROR(runKernel(), "OpenCL cannot be used in the child");
      initialize("cpu");
      runKernel();
      finish();
      // This follows the runtime's own farewell to the driver, and spares the child the driver's
      // exit handlers. Those of Intel's oneTBB may wait for a thread that only the parent has.
      on_exit([](int status, void*) { _exit(status); }, nullptr);
    });
    EXPECT_EQ(valuesOf(line)[0], 2U);
  };
  EXPECT_EXIT(runWith({{"BRT_RUNTIME", "opencl"}}, onOpencl), ExitedWithCode(0), "");
}

std::string contentsOf(const fs::path& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST_F(Process, LoadsNoDriverThatCannotHaveAGpu) {
  for (const char* node : {"/dev/nvidiactl", "/dev/nvmap", "/dev/dxg"}) {
    if (fs::exists(node)) GTEST_SKIP() << "PoCL might drive this machine's GPU";
  }
  const auto body = [] {
    runKernel();
    std::fputs(contentsOf("/proc/self/maps").find("libpocl") == std::string::npos ? "no" : "yes",
               stderr);
  };
  fs::copy("/etc/OpenCL/vendors/pocl.icd", folder_, fs::copy_options::skip_existing);
  EXPECT_EXIT(runWith({{"BRT_RUNTIME", ""}, {"OCL_ICD_VENDORS", folder_}}, body), ExitedWithCode(0),
              "^no$");
  std::ofstream(folder_ / "other.icd") << "libunknown-driver.so\n";
  EXPECT_EXIT(runWith({{"BRT_RUNTIME", ""}, {"OCL_ICD_VENDORS", folder_}}, body), ExitedWithCode(0),
              "^yes$");
}

TEST_F(Process, GivesBackTheMemoryOfStreamsThatAreGone) {
  const auto body = [] {
    const auto residentMiB = [] {
      const std::string pages = contentsOf("/proc/self/statm");
      return std::stol(pages.substr(pages.find(' '))) * sysconf(_SC_PAGESIZE) >> 20;
    };
    const auto turn = [] {
      const stream streams[] = {stream::create<uint>(1 << 25), stream::create<uint>(1 << 25)};
      for (const stream& each : streams) valuesOf(each.domain(0, 1));
    };
    const long before = residentMiB();
    turn();
    EXPECT_LT(residentMiB(), before + 100);
    turn();
    const uint64_t steady = counters().allocations;
    turn();
    EXPECT_EQ(counters().allocations, steady);
    finish();
    EXPECT_LT(residentMiB(), before + 100);
  };
  EXPECT_EXIT(runWith({{"BRT_RUNTIME", "cpu"}}, body), ExitedWithCode(0), "");
}

TEST_F(Process, TreatsABadCacheAsAMiss) {
  const auto body = [] {
    runKernel();
    std::fprintf(stderr, "%s", counters().cacheHits ? "hit" : "miss");
  };
  const auto expect = [&](const fs::path& cache, const char* outcome, const char* failing = "") {
    const DriverFault fault(failing);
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
  expect(folder_, "miss", "clCreateProgramWithBinary");
  if (isParent_) fs::resize_file(entry, 100);
  expect(folder_, "miss");
  // Permissions would not stop root. Here no folder can be made, and no entry replaced.
  expect("/dev/null/cache", "miss");
  if (isParent_) {
    fs::remove(entry);
    fs::create_directories(entry / "occupied");
  }
  expect(folder_, "miss");
}

TEST_F(Process, ProfilesAndTraces) {
  const fs::path trace = folder_ / "trace.json";
  EXPECT_EXIT(
      runWith({{"BRT_RUNTIME", "cpu"}, {"BRT_PROFILE", "1"}, {"BRT_TRACE", trace}}, runKernel),
      ExitedWithCode(0), " 1 +[0-9.]+  ramp");
  const std::string text = contentsOf(trace);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, R"({"name":"streamWrite","ph":"X")", text);
  EXPECT_TRUE(text.starts_with("[") && text.ends_with("}]\n"));
}

}  // namespace
}  // namespace brook::test
