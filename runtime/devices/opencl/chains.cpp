#include "devices/opencl/chains.h"

#include <algorithm>
#include <functional>

#include "base/fail.h"
#include "brook/error.h"
#include "device/tasks.h"

namespace brook::detail {
namespace {

/// What the first chain must save to count as large.
constexpr uint64_t kLargeSaving = 8 << 20;
constexpr ChainRunner::Limits kLimits = {.takesStencils = false,
                                         .mostSteps = 8,
                                         .fewestElements = uint64_t{1} << 18,
                                         .cachedBytes = kLargeSaving,
                                         .endsEarly = true};

constexpr double kSecondsToBuild = 1;
constexpr double kSecondsToLoad = 0.1;
constexpr double kSecondsToLaunch = 5e-6;
constexpr double kGpuBytesPerSecond = 5e11;
constexpr double kCpuBytesPerSecond = 2e10;
constexpr size_t kMostKnown = 4096;

constexpr uint64_t kTileLength = 4096;
constexpr uint64_t kTasksPerCore = 8;

/// The traffic of its calls one by one, less its own.
uint64_t bytesSaved(const Chain& chain) {
  uint64_t bytes = 0;
  for (const Chain::Step& step : chain.steps) {
    for (const Chain::Read& read : step.reads) bytes += chain.values[read.value].bytes;
    for (const Chain::Write& write : step.writes) bytes += chain.values[write.value].bytes;
  }
  for (const Chain::Value& value : chain.values) bytes -= value.isInMemory ? value.bytes : 0;
  return bytes;
}

}  // namespace

OpenclChains::OpenclChains(Device& device, Programs& programs, const Adapter& adapter)
    : ChainRunner(kLimits),
      device_(device),
      programs_(programs),
      adapter_(adapter),
      mostArgumentBytes_(deviceValue<size_t>(adapter.id, CL_DEVICE_MAX_PARAMETER_SIZE)),
      cores_(deviceValue<cl_uint>(adapter.id, CL_DEVICE_MAX_COMPUTE_UNITS)) {}

bool OpenclChains::takes(const abi::Kernel& kernel) const {
  return kernel.main.gpu.step && adapter_.canRun(kernel, device_.traits().usesGpuForm);
}

bool OpenclChains::fits(const Chain& chain, const abi::Kernel* fold) const {
  const bool isGpuForm = device_.traits().usesGpuForm;
  const bool fastMath = chain.steps[0].sweep->shaped.kernel->module->fastMath;
  if (volume(chain.steps[0].sweep->grid) > kLongestFlatRow) return false;
  if (fold && (!fold->helper.gpu.step || fold->module->fastMath != fastMath)) return false;
  for (const Chain::Step& step : chain.steps) {
    if (step.sweep && step.sweep->shaped.kernel->module->fastMath != fastMath) return false;
    for (const auto [access, value] : step.reads) {
      const std::optional<unsigned> producer = chain.values[value].producer;
      if (!producer) continue;
      const auto& writes = chain.steps[*producer].writes;
      const abi::Parameter& output =
          *std::ranges::find(writes, value, &Chain::Write::value)->parameter;
      if (numbersOf(*output.type) != numbersOf(*access->parameter->type)) return false;
    }
  }
  // A work-item of a reduction may take an element more than once, or not at all.
  return !(fold && isGpuForm) || std::ranges::none_of(chain.values, [](const Chain::Value& value) {
    return value.producer && value.isInMemory;
  });
}

bool OpenclChains::admit(const Chain& chain, const abi::Kernel* fold) {
  if (!fits(chain, fold)) return false;
  const ChainProgram program(chain, fold, device_.traits().usesGpuForm);
  if (program.blockSize() + program.bufferCount() * sizeof(uint64_t) > mostArgumentBytes_ ||
      (known_.size() == kMostKnown && !known_.contains(program.key()))) {
    return false;
  }
  const auto [entry, isNew] = known_.try_emplace(program.key());
  Known& known = entry->second;
  const auto marker = [&] { return concat("chain on ", adapter_.name, "\n", program.key()); };
  if (isNew) known.secondsToBuild = builtBefore_.find(marker()) ? kSecondsToLoad : kSecondsToBuild;

  if (known.state == Known::State::Unbuilt) {
    const uint64_t saved = bytesSaved(chain);
    known.secondsLost +=
        kSecondsToLaunch * static_cast<double>(chain.steps.size() - 1) +
        static_cast<double>(saved) / (adapter_.isGpu ? kGpuBytesPerSecond : kCpuBytesPerSecond);
    if (ignoresCost() || known.secondsLost >= known.secondsToBuild ||
        (!hasBuilt_ && saved >= kLargeSaving)) {
      build(known, program, chain, fold);
      if (known.state == Known::State::Built && known.secondsToBuild == kSecondsToBuild)
        builtBefore_.store(marker(), "built");
    }
  }
  return known.state == Known::State::Built;
}

void OpenclChains::build(Known& known, const ChainProgram& program, const Chain& chain,
                         const abi::Kernel* fold) {
  const bool isGpuForm = device_.traits().usesGpuForm;
  const std::string source = program.source();
  const abi::Digest digest = std::hash<std::string>()(source);
  known.module = {abi::kVersion, digest, source.c_str(), source.c_str(),
                  chain.steps[0].sweep->shaped.kernel->module->fastMath};
  abi::Kernel& kernel = known.kernel;
  kernel.module = &known.module;
  kernel.name = "(chain)";
  kernel.digest = digest;
  kernel.blockSize = program.blockSize();
  const auto describe = [&](abi::Entry& entry, const char* name, const abi::Entry* reducing) {
    if (reducing && !(isGpuForm ? reducing->gpu.step : reducing->name)) return;
    entry.name = name;
    std::ranges::fill(entry.cpuGroup, 1);
    if (reducing) {
      std::ranges::copy(reducing->gpuGroup, entry.gpuGroup);
      entry.gpu.privateBytes = reducing->gpu.privateBytes;
    }
    programs_.get(kernel, entry);
  };
  hasBuilt_ = true;
  try {
    describe(kernel.main, kChainMain, fold ? &fold->main : nullptr);
    if (fold) describe(kernel.helper, kChainHelper, &fold->helper);
    known.state = Known::State::Built;
  } catch (const error&) {
    // Each call may still run by itself, and reports its own fault if it has one.
    known.state = Known::State::Refused;
  }
  known.module.gpuSource = known.module.lanesSource = nullptr;
}

void OpenclChains::run(Chain& chain) {
  const bool isGpuForm = device_.traits().usesGpuForm;
  const Dispatch* fold = chain.fold.dispatch;
  const ChainProgram program(chain, fold ? fold->kernel : nullptr, isGpuForm);
  const abi::Kernel& kernel = known_.at(program.key()).kernel;
  Dispatch dispatch;
  dispatch.reset(kernel);
  if (fold && fold->entry == &fold->kernel->helper) dispatch.entry = &kernel.helper;

  ChainRange range = {chain.fold.begin,
                      fold ? chain.fold.end : volume(chain.steps[0].sweep->grid),
                      0,
                      roundUp(kTileLength, chain.fold.unitLength),
                      0,
                      chain.fold.unitLength};
  uint64_t items = range.end - range.begin;
  Buffer tiles;
  if (!isGpuForm) {
    range.taskLength = roundUp(divideRoundingUp(items, cores_ * kTasksPerCore), range.tileLength);
    range.tileRoom = roundUp(range.tileLength + abi::kMaxLanes, kTaskAlignment);
    items = divideRoundingUp(items, range.taskLength);
    tiles = device_.pool().acquire(items * range.tileRoom * program.tileElementBytes());
  }
  if (fold && isGpuForm) {
    dispatch.launch = fold->launch;
  } else {
    std::ranges::copy(Extents{static_cast<uint32_t>(items), 1, 1, 1}, dispatch.launch.size);
    dispatch.launch.grain = 1;
  }
  program.bind(dispatch, range, tiles ? tiles.memory() : device_.pool().placeholder());
  device_.launch(dispatch);
}

}  // namespace brook::detail
