// Note [Keys of objects]
// An object's key holds the compiler's own preprocessed text. A list of the headers last read would
// be quicker, but would miss a new header that hides one of them. `-dD` adds the predefined macros,
// which tell the compiler's version, and what `-march=native` means on this machine.
//
// A file that is saved while the compiler runs must not bring the object into the cache under
// another text's key. So the text is made again afterwards, and must be the same. A command that
// the cache has never seen is sure to miss, so its one text is made while it compiles. Then both
// must have read the same files, and none of those may have been touched since they started.
#include "driver/objects.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <sys/stat.h>

#include "driver/compile.h"
#include "driver/output_files.h"

namespace brcc {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;
using llvm::StringRef;

std::string textPath(const Compilation& compilation) { return compilation.object + ".ii"; }
std::string logPath(const Compilation& compilation) { return compilation.object + ".log"; }
std::string markPath(const Compilation& compilation) { return compilation.object + ".started"; }
std::string listPath(const std::string& output) { return output + ".d"; }

CommandLine withFlags(CommandLine command, std::initializer_list<std::string> flags) {
  command.insert(command.end(), flags);
  return command;
}

/// The same, but it also lists the files that it reads for that output.
Compilation listingFiles(Compilation compilation, const std::string& output) {
  compilation.command =
      withFlags(compilation.command, {"-MD", "-MT", "x", "-MF", listPath(output)});
  return compilation;
}

bool haveSameLists(const Compilation& compilation) {
  const auto ofText = llvm::MemoryBuffer::getFile(listPath(textPath(compilation)));
  const auto ofObject = llvm::MemoryBuffer::getFile(listPath(compilation.object));
  return ofText && ofObject && (*ofText)->getBuffer() == (*ofObject)->getBuffer();
}

/// Warnings are left to the compilation.
CommandLine preprocessCommand(const Compilation& compilation) {
  return withFlags(compilation.command,
                   {"-E", "-dD", "-w", compilation.source, "-o", textPath(compilation)});
}

/// Nothing if that fails, which the compilation will explain.
std::unique_ptr<llvm::MemoryBuffer> preprocess(const Compilation& compilation) {
  if (runLogged(preprocessCommand(compilation), "/dev/null").status != 0) return nullptr;
  auto text = llvm::MemoryBuffer::getFile(textPath(compilation), /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false, /*IsVolatile=*/true);
  return text ? std::move(*text) : nullptr;
}

/// As `-fprofile-use=app.profdata` and `-fplugin=check.so` do.
bool namesFile(StringRef flag) {
  return flag.starts_with("-f") && fs::exists(flag.split('=').second);
}

/// `# 12 "file.h" 1`.
bool isLineMarker(StringRef line) {
  return line.consume_front("# ") && !line.empty() && llvm::isDigit(line.front());
}

bool mayHaveRawString(StringRef text) {
  constexpr size_t kLongestDelimiter = 16;
  return llvm::any_of(llvm::drop_begin(llvm::split(text, "R\"")), [](StringRef rest) {
    const size_t end = rest.take_front(kLongestDelimiter + 1).find_first_of("() \\");
    return end != StringRef::npos && rest[end] == '(';
  });
}

/// Whether the object may tell where in their files its lines stood. `__LINE__` is in the text.
bool mayShowLines(const CommandLine& command, StringRef text) {
  const auto isTelling = [](StringRef flag) {
    return flag.starts_with("-g") || flag.starts_with("-f") || flag.starts_with("--");
  };
  // Clang names a lambda by its place. The last marks the current folder, for debugging
  // information.
  constexpr llvm::StringLiteral kSigns[] = {"__builtin_LINE",    "__builtin_COLUMN",
                                            "__builtin_FILE",    "__builtin_source_location",
                                            "#define __clang__", "//\"\n"};
  // In a raw string, any line is data.
  return llvm::any_of(command, isTelling) || mayHaveRawString(text) ||
         llvm::any_of(kSigns, [&](StringRef sign) { return text.contains(sign); });
}

/// So that a kernel that gains a line does not change the host code below it.
std::string withoutLineNumbers(StringRef text) {
  std::string kept;
  kept.reserve(text.size());
  for (const StringRef line : llvm::split(text, '\n')) {
    if (!line.trim().empty() && !isLineMarker(line)) kept.append(line).push_back('\n');
  }
  return kept;
}

CacheKey keyOfCommand(const Compilation& compilation, const Cache& cache) {
  CacheKey key = cache.newKey();
  key.add("object").add(compilation.source);
  for (const std::string& word : compilation.command) key.add(word);
  for (const std::string& word : compilerCommand()) {
    if (const auto program = llvm::sys::findProgramByName(word)) key.addStamp(*program);
  }
  return key;
}

/// Nothing if the object depends on a file that is not in the text.
std::optional<CacheKey> keyOfObject(CacheKey key, const CommandLine& command,
                                    const llvm::MemoryBuffer* preprocessed) {
  if (!preprocessed) return std::nullopt;
  const StringRef text = preprocessed->getBuffer();
  if (text.contains(".incbin") || llvm::any_of(command, namesFile)) return std::nullopt;
  return mayShowLines(command, text) ? key.add(text) : key.add(withoutLineNumbers(text));
}

/// When the file was last written, renamed or given another date. No tool can set this back.
std::optional<std::pair<time_t, long>> timeOfChange(const std::string& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return std::nullopt;
  return std::pair(status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

/// Whether all that the text was made of is older than the file `mark`, or lies in its folder.
bool isMadeOfOlderFiles(StringRef text, const std::string& source, const std::string& mark) {
  const auto start = timeOfChange(mark);
  const auto isOlder = [&](StringRef file) {
    const auto changed = timeOfChange(file.str());
    return file.starts_with(path::parent_path(mark)) || (start && changed && *changed < *start);
  };
  return isOlder(source) && llvm::all_of(llvm::split(text, '\n'), [&](StringRef line) {
           if (!isLineMarker(line)) return true;
           const auto [file, flags] = line.split('"').second.rsplit('"');
           const bool entersFile = flags.starts_with(" 1") && !file.starts_with('<');
           return !entersFile || isOlder(file);
         });
}

}  // namespace

ObjectMaker::ObjectMaker(const Cache* cache, Workers* workers, bool isVerbose)
    : cache_(cache),
      isVerbose_(isVerbose),
      usesColour_(llvm::errs().colors_enabled()),
      keeping_(workers),
      compiling_(workers) {}

void ObjectMaker::start(Compilation compilation) {
  Job& job = jobs_.emplace_back(Job{std::move(compilation)});
  compiling_.run(
      [this, &job] { cache_ ? reuseOrCompile(job) : void(compile(job, job.compilation)); });
}

bool ObjectMaker::compile(Job& job, const Compilation& compilation) const {
  CommandLine command = withFlags(compilation.command, {"-c", compilation.source});
  // The compiler writes to a file, and so cannot tell by itself.
  const auto choosesColour = [](StringRef flag) { return flag.contains("diagnostics-color"); };
  if (usesColour_ && llvm::none_of(command, choosesColour))
    command.emplace_back("-fdiagnostics-color=always");
  command = withFlags(std::move(command), {"-o", compilation.object});
  job.notes += spellCommand(command);
  job.ending = runLogged(command, logPath(compilation));
  return job.ending.status == 0;
}

void ObjectMaker::reuseOrCompile(Job& job) {
  const Compilation& compilation = job.compilation;
  const CacheKey commandKey = keyOfCommand(compilation, *cache_);
  if (!cache_->find(commandKey)) return compileFirst(job, commandKey);
  const auto keyOfText = [&compilation, commandKey] {
    return keyOfObject(commandKey, compilation.command, preprocess(compilation).get());
  };
  job.notes += spellCommand(preprocessCommand(compilation));
  const std::optional<CacheKey> before = keyOfText();
  const std::optional<std::string> object = before ? cache_->find(*before) : std::nullopt;
  if (object && !writeNewFile(compilation.object, *object)) {
    job.notes += "brcc: reused the object of " + path::filename(compilation.source).str() + '\n';
    return;
  }
  if (!compile(job, compilation) || !before) return;
  keeping_.run([this, &compilation, keyOfText, key = *before] {
    const std::optional<CacheKey> after = keyOfText();
    if (after && after->digest() == key.digest()) keep(compilation, key);
  });
}

void ObjectMaker::compileFirst(Job& job, const CacheKey& commandKey) {
  const Compilation& compilation = job.compilation;
  if (!writeNewFile(markPath(compilation), "")) {
    keeping_.run([this, &job, &compilation, commandKey] {
      cache_->store(commandKey, "");
      job.firstText = preprocess(listingFiles(compilation, textPath(compilation)));
      job.firstKey = keyOfObject(commandKey, compilation.command, job.firstText.get());
    });
  }
  compile(job, listingFiles(compilation, compilation.object));
}

void ObjectMaker::keep(const Compilation& compilation, const CacheKey& key) const {
  if (const auto object = llvm::MemoryBuffer::getFile(compilation.object))
    cache_->store(key, (*object)->getBuffer());
}

void ObjectMaker::finishKeeping() {
  keeping_.wait();
  for (const Job& job : jobs_) {
    const Compilation& compilation = job.compilation;
    if (job.firstKey && job.ending.status == 0 && haveSameLists(compilation) &&
        isMadeOfOlderFiles(job.firstText->getBuffer(), compilation.source, markPath(compilation))) {
      keep(compilation, *job.firstKey);
    }
  }
}

bool ObjectMaker::finish(Diagnostics& diagnostics) {
  {
    const InterruptShield shield;
    compiling_.wait();
  }
  bool isSound = true;
  for (const Job& job : jobs_) {
    if (isVerbose_) llvm::errs() << job.notes;
    if (const auto log = llvm::MemoryBuffer::getFile(logPath(job.compilation)))
      llvm::errs() << (*log)->getBuffer();
    explain(job.ending, job.compilation.command, diagnostics);
    isSound &= job.ending.status == 0;
  }
  return isSound;
}

}  // namespace brcc
