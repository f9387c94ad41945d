#include "support/diagnostics.h"

#include <llvm/Support/ErrorHandling.h>

#include "support/text_sink.h"

namespace brcc {
namespace {

struct Row {
  Severity severity;
  const char* code;
  const char* format;
};

constexpr Row kRows[] = {
#define DIAGNOSTIC(name, severity, code, format) {Severity::severity, code, format},
#include "support/host_diagnostics.def"
#include "support/kernel_diagnostics.def"
#undef DIAGNOSTIC
};

constexpr unsigned kMaxErrorsShown = 50;

}  // namespace

Diagnostics::Diagnostics(llvm::raw_ostream& out, DiagnosticOptions options)
    : Diagnostics(std::make_unique<TextSink>(out), options) {}

uint32_t Diagnostics::addFile(std::string name, std::string text) {
  files_.push_back({std::move(name), std::move(text)});
  return static_cast<uint32_t>(files_.size() - 1);
}

const char* Diagnostics::formatOf(Diag diag) { return kRows[static_cast<size_t>(diag)].format; }

void Diagnostics::emit(Location where, Diag diag, const std::string& text) {
  const Row& row = kRows[static_cast<size_t>(diag)];
  Severity severity = row.severity;
  if (severity == Severity::Warning && options_.warningsAreErrors) severity = Severity::Error;
  if (severity == Severity::Error) ++errorCount_;
  if (severity != Severity::Note) {
    lastWasPrinted_ = (severity != Severity::Remark || options_.showRemarks) &&
                      errorCount_ <= kMaxErrorsShown && printed_.emplace(where, diag, text).second;
  }
  if (!lastWasPrinted_) return;

  Message message{diag, severity, row.code, text, where, {}, {}};
  if (where.isValid()) {
    message.fileName = files_[where.file].name;
    message.fileText = files_[where.file].text;
  }
  sink_->receive(message);
}

void internalError(const llvm::Twine& message) {
  llvm::report_fatal_error("internal error in brcc: " + message, /*gen_crash_diag=*/false);
}

}  // namespace brcc
