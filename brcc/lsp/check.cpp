#include "lsp/check.h"

#include <llvm/ADT/StringExtras.h>

#include "host/host_program.h"
#include "source/late_directives.h"
#include "source/outline.h"
#include "source/preprocessor.h"

namespace brcc::lsp {
namespace {

enum class Level : uint8_t { Error = 1, Warning, Information };

Level levelOf(Severity severity) {
  return severity == Severity::Error     ? Level::Error
         : severity == Severity::Warning ? Level::Warning
                                         : Level::Information;
}

json::Object diagnostic(json::Value range, Level level, llvm::StringRef text) {
  return json::Object{{"range", std::move(range)},
                      {"severity", static_cast<int>(level)},
                      {"source", "brcc"},
                      {"message", asUtf8(text)}};
}

/// The length of what a message points at: a name, a number, a literal, an operator or a directive.
size_t markedLength(llvm::StringRef line) {
  if (line.empty() || line.front() == '#') return line.rtrim().size();
  const char first = line.front();
  if (first == '"' || first == '\'') {
    size_t end = 1;
    while (end < line.size() && line[end] != first) end += line[end] == '\\' ? 2 : 1;
    return std::min(end + 1, line.size());
  }
  if (llvm::isDigit(first))
    return line.take_while([](char byte) { return isWordByte(byte) || byte == '.'; }).size();
  llvm::StringRef rest = line;
  do {
    rest = rest.drop_while(isWordByte);
  } while (rest.consume_front("::"));
  if (rest.size() < line.size()) return line.size() - rest.size();
  const bool isPair = line.size() > 1 && llvm::StringRef("+-*/%&|^<>=!").contains(first) &&
                      (line[1] == '=' || line[1] == first);
  return isPair ? 2 : 1;
}

Span spanAt(llvm::StringRef text, size_t begin) {
  return {begin, begin + markedLength(text.slice(begin, text.find_first_of("\r\n", begin)))};
}

class Check final {
public:
  Check(const Workspace& workspace, const Document& document, Job::Finish finish)
      : workspace_(workspace), document_(document), lines_(document.text), finish_(finish) {}

  void run(const CheckOptions& options) {
    Diagnostics diagnostics(std::make_unique<Sink>(*this), options.diagnostics);
    const LanguageOptions language = workspace_.languageOf(document_);
    PreprocessedSource source = preprocess(document_.path, document_.text, language, diagnostics);
    noteIncludes(source);
    if (!diagnostics.hasErrors() && hasLateDirectives(source)) {
      source =
          preprocess(document_.path, printPreprocessed(source, diagnostics), language, diagnostics);
    }
    if (diagnostics.hasErrors()) return finish();

    const Outline outline = outlineSource(source, diagnostics);
    KernelUnit kernels(outline.kernelSource, options.kernels, diagnostics);
    // Clang takes ten times as long as the rest, and a file of kernels alone gives it nothing to
    // do.
    if (!outline.hostWords.empty()) {
      HostProgram(source, outline, kernels, language, diagnostics)
          .analyze({.calls = true, .cpp = true});
    }
    kernels.check();
    finish();
  }

private:
  class Sink final : public DiagnosticSink {
  public:
    explicit Sink(Check& check) : check_(check) {}
    void receive(const Message& message) override { check_.add(message); }

  private:
    Check& check_;
  };

  struct Remark {
    std::string text;
    /// The identity of its file. Empty if it has none, and then `location` is null.
    std::string file;
    Span span;
    json::Value location = nullptr;
  };

  /// A message, and then its notes.
  struct Finding {
    Level level;
    std::string code;
    std::vector<Remark> remarks;
  };

  void add(const Message& message) {
    if (message.severity != Severity::Note || findings_.empty())
      findings_.push_back({levelOf(message.severity), message.code.str(), {}});
    Remark& remark = findings_.back().remarks.emplace_back();
    remark.text = asUtf8(message.text);
    if (message.where.isValid()) {
      remark.file = identityOf(message.fileName);
      // A line marker or a second pass can give the buffer's name to another text.
      const llvm::StringRef text = remark.file == identity_ ? document_.text : message.fileText;
      remark.span = spanAt(text, Lines(text).offsetOf(message.where));
      remark.location = workspace_.locationOf(message.fileName, text, remark.span);
    }
    // The preprocessor ends the process after this one.
    if (message.diag == Diag::MacroExpansionTooLarge) finish();
  }

  void noteIncludes(const PreprocessedSource& source) {
    for (const SourceFile& file : llvm::drop_begin(source.files)) {
      const SourceFile* outermost = &file;
      while (outermost->parent.value_or(0) != 0) outermost = &source.files[*outermost->parent];
      includes_.try_emplace(identityOf(file.path), spanAt(document_.text, outermost->includedAt));
    }
  }

  /// A fault in another file is shown at a note in this one, or else at the `#include`.
  Span spanOf(const Finding& finding) const {
    for (const Remark& remark : finding.remarks) {
      if (remark.file == identity_) return remark.span;
    }
    const auto include = includes_.find(finding.remarks.front().file);
    return include == includes_.end() ? Span() : include->second;
  }

  json::Value describe(const Finding& finding) const {
    const Remark& first = finding.remarks.front();
    const bool isElsewhere = !first.file.empty() && first.file != identity_;
    json::Object result = diagnostic(
        lines_.rangeOf(spanOf(finding)), finding.level,
        isElsewhere
            ? "in " + llvm::StringRef(first.file).rsplit('/').second.str() + ": " + first.text
            : first.text);
    result["code"] = finding.code;
    json::Array related;
    for (const Remark& remark : llvm::drop_begin(finding.remarks, isElsewhere ? 0 : 1)) {
      if (!remark.file.empty())
        related.push_back(json::Object{{"location", remark.location}, {"message", remark.text}});
    }
    if (!related.empty()) result["relatedInformation"] = std::move(related);
    return result;
  }

  void finish() const {
    json::Array diagnostics;
    for (const Finding& finding : findings_) diagnostics.push_back(describe(finding));
    json::Array reads;
    for (const auto& [identity, span] : includes_) reads.push_back(asUtf8(identity));
    finish_(json::Object{{"diagnostics", std::move(diagnostics)}, {"reads", std::move(reads)}});
  }

  const Workspace& workspace_;
  const Document& document_;
  std::string identity_ = identityOf(document_.path);
  Lines lines_;
  Job::Finish finish_;
  std::vector<Finding> findings_;
  /// By the identity of each file that was read, the buffer's `#include` that leads to it.
  std::map<std::string, Span> includes_;
};

}  // namespace

void check(const Workspace& workspace, const Document& document, const CheckOptions& options,
           Job::Finish finish) {
  Check(workspace, document, finish).run(options);
}

json::Value failedCheck(llvm::StringRef reason) {
  return json::Array{json::Value(diagnostic(Lines("").rangeOf({}), Level::Error,
                                            "brcc could not check this text: " + reason.str()))};
}

}  // namespace brcc::lsp
