#include "source/preprocessor.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/MacroInfo.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

#include "source/half_types.h"
#include "support/limits.h"

namespace brcc {
namespace {

struct ClangError {
  unsigned id;
  clang::SourceLocation location;
  std::string message;
};

struct ErrorCollector : clang::DiagnosticConsumer {
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    if (level < clang::DiagnosticsEngine::Error) return;
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    errors.push_back({diagnostic.getID(), diagnostic.getLocation(), message.str().str()});
  }

  std::vector<ClangError> errors;
};

Token::Kind kindOf(const clang::Token& token) {
  if (token.is(clang::tok::eof)) return Token::Kind::End;
  if (token.is(clang::tok::numeric_constant)) return Token::Kind::Number;
  if (token.isLiteral()) return Token::Kind::Literal;
  if (token.is(clang::tok::raw_identifier) || token.getIdentifierInfo()) return Token::Kind::Word;
  return Token::Kind::Punctuation;
}

/// Whether a system header's macro has a name that a kernel may use for something else: `isnan`,
/// `minor`, `unix`, or the `I` of <complex.h>. Constants such as `INT_MAX` are in capitals.
bool looksLikeOrdinaryName(llvm::StringRef name) {
  return llvm::isLower(name.front()) || name == "I";
}

/// See <brook/bilingual.h>.
bool isBilingualHeader(llvm::StringRef name) {
  return name == "brook/math.h" || name == "brook/random.h" || name.starts_with("brook/math/");
}

/// Clang also ends a line at a lone carriage return. After this, only line feeds need counting.
std::string withLineFeeds(llvm::StringRef written) {
  std::string text = written.str();
  for (size_t index = 0; index < text.size(); ++index) {
    if (text[index] == '\r' && text[index + 1] != '\n') text[index] = '\n';
  }
  return text;
}

/// Follows the preprocessor, and records what it does in the user's files.
class Recorder : public clang::PPCallbacks {
public:
  Recorder(clang::Preprocessor& preprocessor, PreprocessedSource& source, Diagnostics& diagnostics)
      : preprocessor_(preprocessor),
        manager_(preprocessor.getSourceManager()),
        source_(source),
        diagnostics_(diagnostics) {}

  void readAll() {
    preprocessor_.setPreprocessToken(true);
    preprocessor_.setTokenWatcher([this](const clang::Token& token) { count(token); });
    preprocessor_.EnterMainSourceFile();
    clang::Token token;
    for (preprocessor_.Lex(token); token.isNot(clang::tok::eof); preprocessor_.Lex(token)) {
      if (token.isAnnotation()) continue;
      if (currentFile_) expanded_.emplace_back(token, *currentFile_);
      if (!currentFile_) noteForeignHalf(token);
    }
    // Only now, since finding where a token came from takes far longer than refusing it.
    source_.tokens.reserve(expanded_.size());
    for (const auto& [each, file] : expanded_) source_.tokens.push_back(convert(each, file));
    source_.dropsAssertions = preprocessor_.isMacroDefined("NDEBUG");
    for (const auto& [id, file] : userFiles_) readAsWritten(id, file);
  }

  void report(const ClangError& error) {
    if (error.location.isInvalid()) {
      diagnostics_.report({}, Diag::Preprocessor, error.message);
      return;
    }
    const clang::SourceLocation where = manager_.getExpansionLoc(error.location);
    const auto file = userFileOf(where);
    if (!file) return;
    const bool isStructural = error.id == clang::diag::err_pp_unterminated_conditional ||
                              error.id == clang::diag::err_pp_include_too_deep;
    if (isStructural || !dependsOnFlags(source_.files[*file], manager_.getFileOffset(where))) {
      diagnostics_.report(locate(where), Diag::Preprocessor, error.message);
    }
  }

private:
  void count(const clang::Token& token) {
    // A file's token that comes by a second time is in a macro's argument.
    if (token.getLocation().isFileID() && furthest_ < token.getLocation()) {
      furthest_ = token.getLocation();
      return;
    }
    countFromMacro(token);
  }

  /// Clang cannot be stopped while it expands a macro's arguments, so past the limit this exits.
  void countFromMacro(const clang::Token& token) {
    // Pasting and quoting can double one token again and again.
    constexpr unsigned kBytesOfAToken = 32;
    macroTokens_ += 1 + (token.isAnnotation() ? 0 : token.getLength() / kBytesOfAToken);
    if (macroTokens_ <= limits::kMacroTokens) return;
    diagnostics_.report(locate(manager_.getExpansionLoc(token.getLocation())),
                        Diag::MacroExpansionTooLarge, limits::kMacroTokens);
    llvm::sys::Process::Exit(1, /*NoCleanup=*/true);
  }

  void noteForeignHalf(const clang::Token& token) {
    namespace tok = clang::tok;
    const clang::IdentifierInfo* word = token.getIdentifierInfo();
    if ((namesType_ || isInTypedef_) && word && isHalfName(word->getName())) {
      const auto header = manager_.getFilename(manager_.getExpansionLoc(token.getLocation()));
      if (!header.ends_with("brook/binary16.h")) source_.foreignHalfTypes.emplace(word->getName());
    }
    namesType_ = token.isOneOf(tok::kw_class, tok::kw_struct, tok::kw_using);
    isInTypedef_ = token.is(tok::kw_typedef) || (isInTypedef_ && token.isNot(tok::semi));
  }

  static bool dependsOnFlags(const SourceFile& file, uint32_t offset) {
    return llvm::any_of(file.directives, [&](const Directive& directive) {
      return directive.begin() <= offset && offset <= directive.end() &&
             llvm::is_contained({"if", "elif", "error"}, directive.name());
    });
  }

  void LexedFileChanged(clang::FileID id, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind kind, clang::FileID /*previous*/,
                        clang::SourceLocation /*where*/) override {
    if (reason == LexedFileChangeReason::EnterFile) enter(id, kind);
    furthest_ = {};
    const bool wasInUserFile = currentFile_.has_value();
    const auto known = userFiles_.find(id);
    const bool isInUserFile = known != userFiles_.end();
    currentFile_ = isInUserFile ? std::optional(known->second) : std::nullopt;
    if (reason == LexedFileChangeReason::EnterFile && !isInUserFile) {
      const auto header = manager_.getFileEntryRefForID(id);
      if (header) source_.systemHeaders.push_back(header->getName().str());
    }
    if (isInUserFile == wasInUserFile) return;
    // A disabled macro is still defined for `#ifdef`.
    for (clang::MacroInfo* macro : ordinarySystemMacros_) {
      if (isInUserFile && macro->isEnabled()) macro->DisableMacro();
      if (!isInUserFile && !macro->isEnabled()) macro->EnableMacro();
    }
  }

  void enter(clang::FileID id, clang::SrcMgr::CharacteristicKind kind) {
    const auto index = static_cast<uint32_t>(source_.files.size());
    SourceFile file;
    if (id != manager_.getMainFileID()) {
      const clang::SourceLocation includer = manager_.getIncludeLoc(id);
      if (includer.isInvalid()) return;
      file.parent = userFileOf(manager_.getExpansionLoc(includer));
      if (!file.parent) return;
      Include& include = source_.files[*file.parent].includes.back();
      const bool isUsers = kind == clang::SrcMgr::C_User || hasBrookExtension(include.name);
      file.isBilingual = isBilingualHeader(include.name);
      if (!file.isBilingual && (!isUsers || source_.files[*file.parent].isBilingual)) return;
      include.file = index;
      file.includedAt = include.begin;
    }
    file.path = manager_.getFileEntryRefForID(id)->getName().str();
    file.text = withLineFeeds(manager_.getBufferData(id));
    source_.files.push_back(std::move(file));
    userFiles_[id] = index;
  }

  void InclusionDirective(clang::SourceLocation hash, const clang::Token& /*keyword*/,
                          llvm::StringRef name, bool isAngled, clang::CharSourceRange /*range*/,
                          clang::OptionalFileEntryRef found, llvm::StringRef /*searchPath*/,
                          llvm::StringRef /*relativePath*/, const clang::Module* /*module*/,
                          bool /*isImported*/, clang::SrcMgr::CharacteristicKind) override {
    const auto file = userFileOf(hash);
    if (!file) return;
    llvm::SmallString<128> path;
    if (found && llvm::sys::fs::real_path(found->getName(), path)) path = found->getName();
    llvm::SmallString<128> beside = llvm::sys::path::parent_path(source_.files[*file].path);
    llvm::sys::path::append(beside, name);
    source_.files[*file].includes.push_back(
        {.begin = manager_.getFileOffset(hash),
         .name = name.str(),
         .isAngled = isAngled,
         .path = path.str().str(),
         .isBesideIncluder = !isAngled && llvm::sys::fs::equivalent(beside, path),
         .file = std::nullopt,
         .tokensBefore = expanded_.size(),
         .location = locate(hash)});
  }

  void MacroDefined(const clang::Token& name, const clang::MacroDirective*) override {
    const bool isUsers = currentFile_ || manager_.isWrittenInCommandLineFile(name.getLocation());
    if (!isUsers && looksLikeOrdinaryName(name.getIdentifierInfo()->getName())) {
      ordinarySystemMacros_.push_back(preprocessor_.getMacroInfo(name.getIdentifierInfo()));
    }
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition,
                    clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override {
    if (name.getLocation().isMacroID()) countFromMacro(name);
    if (!currentFile_) return;
    // What a system header's macro is made of differs between compilers, though its value does not.
    if (manager_.isInSystemHeader(manager_.getSpellingLoc(name.getLocation()))) return;
    if (name.getLocation().isFileID()) usedInInvocation_.clear();
    if (!usedInInvocation_.insert(definition.getMacroInfo()).second) return;
    const clang::SourceLocation where = manager_.getExpansionLoc(name.getLocation());
    const auto file = userFileOf(where);
    if (!file) return;
    const std::string word = name.getIdentifierInfo()->getName().str();
    source_.files[*file].macroUses.emplace(manager_.getFileOffset(where), word);

    const clang::MacroInfo& macro = *definition.getMacroInfo();
    if (macro.getNumTokens() != 1 || !manager_.isWrittenInBuiltinFile(macro.getDefinitionLoc()))
      return;
    const std::string value = preprocessor_.getSpelling(macro.getReplacementToken(0));
    if (llvm::all_of(llvm::StringRef(value).rtrim("UL"), llvm::isDigit))
      source_.compilerMacros[word] = value;
  }

  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation /*endif*/) override {
    if (const auto file = userFileOf(range.getBegin())) {
      source_.files[*file].skipped.emplace_back(manager_.getFileOffset(range.getBegin()),
                                                manager_.getFileOffset(range.getEnd()));
    }
  }

  void readAsWritten(clang::FileID id, uint32_t index) {
    SourceFile& file = source_.files[index];
    llvm::ArrayRef<std::pair<uint32_t, uint32_t>> skipped = file.skipped;
    clang::Lexer lexer(id, manager_.getBufferOrFake(id), manager_, preprocessor_.getLangOpts());
    bool isInDirective = false;
    clang::Token raw;
    do {
      lexer.LexFromRawLexer(raw);
      Token token = convert(raw, index);
      while (!skipped.empty() && skipped.front().second <= token.begin) skipped = skipped.slice(1);
      token.isSkipped = !skipped.empty() && skipped.front().first <= token.begin;
      if (raw.isAtStartOfLine() || token.isEnd()) {
        isInDirective = raw.is(clang::tok::hash);
        if (isInDirective) file.directives.emplace_back();
      }
      (isInDirective ? file.directives.back().tokens : file.tokens).push_back(std::move(token));
    } while (raw.isNot(clang::tok::eof));
  }

  Token convert(const clang::Token& token, uint32_t file) {
    const clang::SourceLocation where = token.getLocation();
    const clang::CharSourceRange range = manager_.getExpansionRange(where);
    const unsigned lastLength = where.isFileID()
                                    ? token.getLength()
                                    : clang::Lexer::MeasureTokenLength(range.getEnd(), manager_,
                                                                       preprocessor_.getLangOpts());
    return {.kind = kindOf(token),
            .hasSpaceBefore = token.hasLeadingSpace() || token.isAtStartOfLine(),
            .isSkipped = false,
            .text = preprocessor_.getSpelling(token),
            .file = file,
            .begin = manager_.getFileOffset(range.getBegin()),
            .end = manager_.getFileOffset(range.getEnd()) + lastLength,
            .location = locate(manager_.getFileLoc(where))};
  }

  Location locate(clang::SourceLocation where) {
    const clang::PresumedLoc presumed = manager_.getPresumedLoc(where);
    if (presumed.isInvalid()) return {};
    llvm::StringRef name = presumed.getFilename();
    if (manager_.getFileID(where) != manager_.getMainFileID()) name.consume_front("./");
    const auto [entry, isNew] = diagnosticFiles_.try_emplace(name);
    if (isNew) {
      // Without a line marker the text is at hand, and need not be on the disk.
      const clang::FileID id = presumed.getFileID();
      entry->second = diagnostics_.addFile(
          name.str(), id.isValid() ? withLineFeeds(manager_.getBufferData(id)) : textToQuote(name));
    }
    return {entry->second, presumed.getLine(), presumed.getColumn()};
  }

  /// A line marker can name any file, also one that is gone.
  static std::string textToQuote(llvm::StringRef path) {
    if (!llvm::sys::fs::is_regular_file(path)) return "";
    const auto buffer = llvm::MemoryBuffer::getFile(path);
    return buffer ? withLineFeeds((*buffer)->getBuffer()) : "";
  }

  std::optional<uint32_t> userFileOf(clang::SourceLocation where) const {
    const auto found = userFiles_.find(manager_.getFileID(where));
    return found == userFiles_.end() ? std::nullopt : std::optional(found->second);
  }

  clang::Preprocessor& preprocessor_;
  clang::SourceManager& manager_;
  PreprocessedSource& source_;
  Diagnostics& diagnostics_;
  llvm::DenseMap<clang::FileID, uint32_t> userFiles_;
  llvm::StringMap<uint32_t> diagnosticFiles_;
  std::vector<clang::MacroInfo*> ordinarySystemMacros_;
  /// The last token that was new, in the file that is being read.
  clang::SourceLocation furthest_;
  size_t macroTokens_ = 0;
  /// Nothing while another file than the user's is read.
  std::optional<uint32_t> currentFile_;
  /// The tokens of the user's files, each with its file.
  std::vector<std::pair<clang::Token, uint32_t>> expanded_;
  /// The macros that have been noted since one was named in a file.
  llvm::SmallPtrSet<const clang::MacroInfo*, 16> usedInInvocation_;
  /// What the next token of a system header follows.
  bool namesType_ = false;
  bool isInTypedef_ = false;
};

class RecordAction : public clang::PreprocessorFrontendAction {
public:
  RecordAction(PreprocessedSource& source, ErrorCollector& collector, Diagnostics& diagnostics)
      : source_(source), collector_(collector), diagnostics_(diagnostics) {}

private:
  void ExecuteAction() override {
    clang::Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    preprocessor.setPredefines(preprocessor.getPredefines() + "#define BROOK_READS_KERNELS\n" +
                               kImplicitIncludes.str());
    preprocessor.IgnorePragmas();
    auto owned = std::make_unique<Recorder>(preprocessor, source_, diagnostics_);
    Recorder& recorder = *owned;
    preprocessor.addPPCallbacks(std::move(owned));
    recorder.readAll();
    for (const ClangError& error : std::exchange(collector_.errors, {})) recorder.report(error);
  }

  PreprocessedSource& source_;
  ErrorCollector& collector_;
  Diagnostics& diagnostics_;
};

}  // namespace

PreprocessedSource preprocess(llvm::StringRef path, llvm::StringRef text,
                              const LanguageOptions& options, Diagnostics& diagnostics) {
  PreprocessedSource source;
  ErrorCollector collector;
  runClang(std::make_unique<RecordAction>(source, collector, diagnostics), path, text, options,
           collector);
  // What is left kept Clang from starting: a bad flag, or an encoding that it cannot read.
  for (const ClangError& error : collector.errors) {
    diagnostics.report({}, Diag::Preprocessor, error.message);
  }
  return source;
}

}  // namespace brcc
