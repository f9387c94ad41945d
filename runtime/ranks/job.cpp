#include "ranks/job.h"

#include <dlfcn.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <thread>
#include <vector>

#include "base/environment.h"
#include "base/fail.h"
#include "base/modules.h"
#include "ranks/fingerprint.h"

namespace brook::detail {
namespace {

using namespace std::chrono_literals;

/// Sharing out less would cost more in messages than it saves.
constexpr uint64_t kSmallBytes = uint64_t{256} << 10;
/// How long a rank that fails gives the others to get as far, and print what comes before.
constexpr auto kGrace = 2s;

uint64_t smallBytesFromEnvironment() {
  const std::optional<uint64_t> bytes = numberInEnvironment("BRT_MPI_SMALL", kSmallBytes);
  if (!bytes)
    fail("BRT_MPI_SMALL must be a number of bytes, not '", environment("BRT_MPI_SMALL"), "'");
  return *bytes;
}

decltype(&brook_open_transport) loadModule() {
  // Open MPI's own plug-ins look for its symbols in the global scope.
  void* module = dlopen(besideLibrary(BROOK_MPI_MODULE).c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* entry = module ? dlsym(module, "brook_open_transport") : nullptr;
  if (!entry) {
    fail("BRT_MPI needs MPI, and a Brook that was built with it, but: ", dlerror(),
         ". On Debian, install openmpi-bin, and libopenmpi-dev before you build Brook");
  }
  return reinterpret_cast<decltype(&brook_open_transport)>(entry);
}

void flushOutput() {
  std::cout.flush();
  std::fflush(nullptr);
}

/// What a rank tells of itself when the ranks disagree.
struct Account {
  uint64_t compared;
  char activity[128];
  char error[1024];
};

}  // namespace

Job::Job(Host& host)
    : host_(host), isWanted_(!environment("BRT_MPI").empty() && environment("BRT_MPI") != "0") {}

bool Job::awaitsProgram() const {
  return isWanted_ && !transport_ && dlsym(RTLD_DEFAULT, "MPI_Init");
}

void Job::join() {
  if (!isWanted_ || transport_) return;
  if (environment("BRT_MPI") != "1")
    fail("BRT_MPI must be 0 or 1, not '", environment("BRT_MPI"), "'");
  smallBytes_ = smallBytesFromEnvironment();
  transport_ = loadModule()([](void* job) { static_cast<Job*>(job)->meetAtEnd(0); }, this);
  if (!transport_) fail("BRT_MPI needs MPI, but the program has already called MPI_Finalize");
  place_ = transport_->inJob();
  shareOutMachine();
  host_.profiler.open(rank());
}

/// A core counts for each rank that may run on it, as an equal share.
void Job::shareOutMachine() {
  const Transport::Place place = transport_->onMachine();
  cpu_set_t own = {};
  sched_getaffinity(0, sizeof own, &own);
  std::vector<cpu_set_t> all(place.count);
  transport_->gatherOnMachine(&own, sizeof own, all.data());
  if (place.count == 1) return;

  unsigned cores = 0;
  unsigned turn = 0;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (!CPU_ISSET(core, &own)) continue;
    const auto mayUse = [&](const cpu_set_t& set) { return CPU_ISSET(core, &set); };
    const auto before = std::count_if(all.begin(), all.begin() + place.rank, mayUse);
    cores += turn++ % std::ranges::count_if(all, mayUse) == before;
  }
  host_.ownCores = std::max(cores, 1U);
  host_.placeOnMachine = place.rank;
}

Transport& Job::transport() const {
  if (whyEnded_) fail("this needs the other ranks, but ", whyEnded_);
  return *transport_;
}

uint64_t Job::startAgreement(uint64_t fingerprint) {
  compared_ = Fingerprint().add(done_, fingerprint).value();
  transport().startComparing(compared_);
  return compared_;
}

void Job::awaitAgreement(std::string_view activity) {
  if (!transport_->wereEqual()) reportDisagreement(activity);
}

void Job::reportDisagreement(std::string_view activity) {
  flushOutput();
  Account own = {compared_, {}, {}};
  activity.copy(own.activity, sizeof own.activity - 1);
  std::snprintf(own.error, sizeof own.error, "%s", latestError());
  std::vector<Account> all(count());
  transport_->gather(&own, sizeof own, all.data());
  if (rank() != 0) {
    // Rank 0 speaks for all.
    std::this_thread::sleep_for(kGrace);
    endAll(EXIT_FAILURE);
  }

  const auto differs = [&](const Account& each) { return each.compared != compared_; };
  const size_t other = std::ranges::find_if(all, differs) - all.begin();
  std::string message =
      concat("the ranks have made different calls, or passed different arguments: rank 0 is at ",
             activity, ", and rank ", other, " is at ", all[other].activity, " [R0107]");
  if (std::string_view(own.error) != all[other].error) {
    for (const size_t each : {size_t{0}, other}) {
      if (*all[each].error) message += concat("\nrank ", each, " had the error: ", all[each].error);
    }
  }
  std::fprintf(stderr, "brook: error: %s\n", message.c_str());
  endAll(EXIT_FAILURE);
}

void Job::meetAtEnd(int status) {
  if (whyEnded_) return;
  flushOutput();
  startAgreement(0);
  const auto deadline = std::chrono::steady_clock::now() + kGrace;
  while (!transport_->hasCompared()) {
    if (status != 0 && std::chrono::steady_clock::now() > deadline) {
      std::fprintf(stderr, "brook: error: rank %u has failed with status %d, which ends the job\n",
                   rank(), status);
      endAll(status);
    }
    std::this_thread::sleep_for(100us);
  }
  awaitAgreement(status == 0 ? "the end of the program"
                             : concat("the end of the program, with status ", status));
  whyEnded_ = "MPI has ended";
}

void Job::leave(int status) noexcept {
  if (!transport_ || whyEnded_) return;
  meetAtEnd(status);
  transport_->close();
}

void Job::forgetParent() noexcept {
  isWanted_ = false;
  whyEnded_ = "this process is the child of a fork";
  place_ = {};
}

void Job::abandon(std::string_view message) noexcept {
  flushOutput();
  std::fprintf(stderr, "brook: error: on rank %u: %.*s\n", rank(), static_cast<int>(message.size()),
               message.data());
  endAll(EXIT_FAILURE);
}

void Job::endAll(int status) {
  if (!whyEnded_) transport_->abort(status);
  std::_Exit(status);
}

}  // namespace brook::detail
