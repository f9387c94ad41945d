#include "kernels/generator.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>

#include "analysis/gather_load.h"
#include "codegen/embed.h"
#include "kernels/digest.h"
#include "support/memo.h"

namespace brcc {
namespace {

using codegen::Level;

/// The instructions of a batch, for each level. With fewer levels, cores need smaller batches.
constexpr uint64_t kBatchSize = 600;

uint64_t sizeOf(const CompiledKernel& kernel) {
  uint64_t size = 0;
  for (const CompiledKernel::Entry& entry : kernel.entries()) size += ir::sizeOf(entry.forCpu.body);
  return size;
}

std::string digestOfObject(llvm::StringRef object) {
  constexpr size_t kBytes = 12;
  return llvm::toHex(llvm::BLAKE3::hash<kBytes>(llvm::arrayRefFromStringRef(object)),
                     /*LowerCase=*/true);
}

std::string askForObject(llvm::StringRef digest) { return "object " + digest.str(); }

/// A kernel's name and its place in the file change nothing but its symbols.
std::string askForKernel(const codegen::Program& alone, llvm::StringRef stem, const Level& level,
                         bool fastMath) {
  const std::string source = alone.text();
  return llvm::formatv("kernel {0} {1}\n", level.name, fastMath).str() +
         llvm::join(llvm::split(source, stem), "@");
}

}  // namespace

passes::Target CodeSettings::targetFor(const Level& level) const {
  return {level.lanes, level.registers * level.vectorBytes, fastMath,
          &level == &kDriverLevel ? remarks : nullptr};
}

std::string CodeSettings::describe() const {
  const auto names =
      llvm::map_range(levels, [](auto* each) { return llvm::StringRef(each->name); });
  return llvm::formatv("{0} {1} {2}", fastMath, isChecked, llvm::join(names, ","));
}

codegen::Dialect nativeDialect(const Level& level) {
  return {codegen::Dialect::Form::Native, level.hasFma, level.vectorBytes};
}

Generator::Generator(std::deque<CompiledKernel>& kernels, CodeSettings settings, Workers* workers,
                     const Memo* memo)
    : settings_(std::move(settings)),
      memo_(memo),
      compiling_(workers),
      printing_(settings_.remarks ? nullptr : workers) {
  const uint64_t fullSize = kBatchSize * std::max<size_t>(settings_.levels.size(), 1);
  uint64_t size = fullSize;
  for (CompiledKernel& kernel : kernels) {
    if (size >= fullSize) {
      batches_.emplace_back();
      size = 0;
    }
    batches_.back().kernels.push_back(&kernel);
    size += sizeOf(kernel);
  }
  for (Batch& batch : batches_) {
    for (const Level* level : settings_.levels) batch.natives.push_back({level});
    // One task for all forms, since they share each kernel's context.
    printing_.run([this, &batch] {
      const Native* below = nullptr;
      for (Native& native : batch.natives)
        printNative(batch, native, std::exchange(below, &native));
      printForDrivers(batch);
    });
  }
}

Generator::~Generator() { isDropped_ = true; }

void Generator::printForDrivers(Batch& batch) {
  for (CompiledKernel* kernel : batch.kernels) {
    if (isDropped_) return;
    {
      const ir::Context::Scratch scratch(kernel->context());
      const std::vector<codegen::EntryPoint> entries = kernel->compileForGpu();
      batch.digests.push_back(digestOf(*kernel, entries, settings_.describe()));
      batch.forGpu.add(entries);
    }
    const ir::Context::Scratch scratch(kernel->context());
    batch.inLanes.add(kernel->compileForCpuDriver(settings_.targetFor(kDriverLevel)));
  }
}

void Generator::printNative(const Batch& batch, Native& native, const Native* below) {
  const Level& level = *native.level;
  codegen::Program together(nativeDialect(level));
  std::vector<Missing> missing;
  for (const auto [index, kernel] : llvm::enumerate(batch.kernels)) {
    Placed& place = native.places.emplace_back(Placed{"", kernel->stem()});
    if (isDropped_ || kernel->entries().empty()) continue;
    // The runtime then takes the level below, whose results are the same if it fuses alike.
    if (below && below->level->hasFma == level.hasFma && below->places[index].servesWider) continue;
    const ir::Context::Scratch scratch(kernel->context());
    codegen::Program alone(nativeDialect(level));
    const std::vector<codegen::EntryPoint> entries =
        kernel->compileNative(settings_.targetFor(level));
    place.servesWider = llvm::all_of(
        entries, [](const auto& entry) { return analysis::isMostlyGathers(entry.function); });
    alone.add(entries);
    std::string question = memo_ ? askForKernel(alone, place.stem, level, settings_.fastMath) : "";
    if (memo_ && recall(question, place, native)) continue;
    together.add(alone);
    missing.push_back({index, std::move(question)});
  }
  if (missing.empty()) return;
  compiling_.run([this, source = together.text(), missing = std::move(missing), &native] {
    if (!isDropped_) compile(source, missing, native);
  });
}

bool Generator::recall(const std::string& question, Placed& place, Native& native) const {
  const std::optional<std::string> answer = memo_->recall(question);
  if (!answer) return false;
  const auto [digest, stem] = llvm::StringRef(*answer).split(' ');
  if (!native.objects.contains(digest.str())) {
    std::optional<std::string> object = memo_->recall(askForObject(digest));
    if (!object) return false;
    native.objects.emplace(digest, *std::move(object));
  }
  place.objectDigest = digest;
  place.stem = stem;
  return true;
}

void Generator::compile(const std::string& source, llvm::ArrayRef<Missing> missing,
                        Native& native) const {
  std::string object = codegen::compileNative(source, *native.level, codegen::NativeOutput::Object,
                                              settings_.fastMath, settings_.passLog);
  const std::string digest = digestOfObject(object);
  if (memo_) memo_->keep(askForObject(digest), object);
  for (const Missing& kernel : missing) {
    Placed& place = native.places[kernel.index];
    place.objectDigest = digest;
    if (memo_) memo_->keep(kernel.question, digest + ' ' + place.stem);
  }
  native.objects.emplace(digest, std::move(object));
}

void Generator::addMachineCode(const Batch& batch, const Native& native,
                               CompiledModule& module) const {
  const auto prefixOf = [&](const std::string& digest) {
    return std::string("brook_") + native.level->name + "_" + digest;
  };
  for (const auto& [digest, object] : native.objects) {
    std::string& assembly = module.assemblies[prefixOf(digest)];
    if (assembly.empty()) assembly = codegen::embedObject(object, prefixOf(digest));
  }
  const size_t level = native.level - codegen::hostLevels().data();
  for (const auto [kernel, place] : llvm::zip_equal(batch.kernels, native.places)) {
    if (place.objectDigest.empty()) continue;
    module.kernels[kernel->id()].stems[level] = prefixOf(place.objectDigest) + "_" + place.stem;
  }
}

CompiledModule Generator::finish() {
  printing_.wait();
  codegen::Program forGpu({codegen::Dialect::Form::Gpu});
  codegen::Program inLanes({codegen::Dialect::Form::Lanes});
  for (const Batch& batch : batches_) {
    forGpu.add(batch.forGpu);
    inLanes.add(batch.inLanes);
  }
  CompiledModule module{forGpu.text(), inLanes.text(), settings_.fastMath, settings_.isChecked};
  compiling_.wait();

  for (const Batch& batch : batches_) {
    for (const auto [kernel, digest] : llvm::zip_equal(batch.kernels, batch.digests))
      module.kernels[kernel->id()].digest = digest;
    for (const Native& native : batch.natives) addMachineCode(batch, native, module);
  }
  return module;
}

}  // namespace brcc
