// Errors, warnings and remarks. Each is a row in a .def file, with a code that never changes.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/raw_ostream.h>

#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "support/location.h"

namespace brcc {

enum class Severity : uint8_t { Error, Warning, Remark, Note };

enum class Diag : uint16_t {
#define DIAGNOSTIC(name, severity, code, format) name,
#include "support/host_diagnostics.def"
#include "support/kernel_diagnostics.def"
#undef DIAGNOSTIC
};

struct DiagnosticOptions {
  bool warningsAreErrors = false;
  bool showRemarks = false;
};

/// What a sink is given. It lasts only for that call.
struct Message {
  Diag diag;
  Severity severity;
  /// Empty for a note, which belongs to the message before it.
  llvm::StringRef code;
  llvm::StringRef text;
  Location where;
  /// Both are empty if `where` is nowhere.
  llvm::StringRef fileName;
  llvm::StringRef fileText;
};

class DiagnosticSink {
public:
  DiagnosticSink() = default;
  DiagnosticSink(const DiagnosticSink&) = delete;
  DiagnosticSink& operator=(const DiagnosticSink&) = delete;
  virtual ~DiagnosticSink() = default;

  virtual void receive(const Message& message) = 0;
};

/// Counts messages, and passes them to a sink. The same message at the same place is passed once,
/// however often inlining or instantiation meets it.
class Diagnostics {
public:
  Diagnostics(std::unique_ptr<DiagnosticSink> sink, DiagnosticOptions options)
      : sink_(std::move(sink)), options_(options) {}
  /// With the sink of support/text_sink.h.
  Diagnostics(llvm::raw_ostream& out, DiagnosticOptions options);

  /// Returns the number that a Location uses for the file. `text` is quoted under messages.
  uint32_t addFile(std::string name, std::string text);
  const std::string& fileName(uint32_t file) const { return files_[file].name; }

  template <typename... Arguments>
  void report(Location where, Diag diag, Arguments&&... arguments) {
    emit(where, diag, llvm::formatv(formatOf(diag), std::forward<Arguments>(arguments)...).str());
  }

  unsigned errorCount() const { return errorCount_; }
  bool hasErrors() const { return errorCount_ != 0; }
  bool hasPrinted() const { return !printed_.empty(); }
  bool showsRemarks() const { return options_.showRemarks; }

private:
  struct File {
    std::string name;
    std::string text;
  };

  static const char* formatOf(Diag diag);
  void emit(Location where, Diag diag, const std::string& text);

  std::unique_ptr<DiagnosticSink> sink_;
  DiagnosticOptions options_;
  std::vector<File> files_;
  std::set<std::tuple<Location, Diag, std::string>> printed_;
  unsigned errorCount_ = 0;
  /// A note is printed only if the message that it belongs to was.
  bool lastWasPrinted_ = false;
};

/// For a fault in brcc itself, never for a mistake in the program. Exits.
[[noreturn]] void internalError(const llvm::Twine& message);

}  // namespace brcc
