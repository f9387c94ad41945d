#include "host/host_parser.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/QualTypeNames.h>
#include <clang/AST/RecursiveASTVisitor.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Lexer.h>

#include "host/dialect.h"

namespace brcc {
namespace {

using clang::QualType;
using llvm::dyn_cast;

/// The offset in the main file, or that of the `#include` which leads to `where`.
size_t mainFileOffset(const clang::SourceManager& manager, clang::SourceLocation where) {
  if (where.isInvalid()) return 0;
  where = manager.getFileLoc(where);
  while (where.isValid() && !manager.isWrittenInMainFile(where)) {
    where = manager.getIncludeLoc(manager.getFileID(where));
  }
  return where.isValid() ? manager.getFileOffset(where) : 0;
}

bool isNamed(const clang::NamedDecl* declaration, llvm::StringRef name) {
  return declaration && declaration->getIdentifier() && name.ends_with(declaration->getName()) &&
         declaration->getQualifiedNameAsString() == name;
}

/// The name with its namespaces and structs, as kernels know it. A tag stands for its kernel.
std::string fullName(const clang::NamedDecl& declaration) {
  std::string name = declaration.getNameAsString();
  for (const clang::DeclContext* scope = declaration.getDeclContext();
       scope && !scope->isFunctionOrMethod(); scope = scope->getParent()) {
    const auto* named = dyn_cast<clang::NamedDecl>(scope);
    if (isNamed(named, kKernelTagNamespace)) break;
    if (named && named->getIdentifier()) name.insert(0, named->getNameAsString() + "::");
  }
  return name;
}

/// The element type of the one kind of stream that `type` spells: `float` for a
/// `Declared<float>`, a pointer to one, or a `std::vector` of them.
QualType spelledElement(QualType type) {
  while (!type.isNull()) {
    if (const auto* specialization = dyn_cast<clang::TemplateSpecializationType>(type)) {
      const clang::TemplateDecl* pattern = specialization->getTemplateName().getAsTemplateDecl();
      const auto arguments = specialization->template_arguments();
      if (isNamed(pattern, "brook::detail::Declared") ||
          isNamed(pattern, "brook::detail::DeclaredIter") || isNamed(pattern, "brook::Stream")) {
        return arguments.front().getAsType();
      }
      if (pattern && pattern->isInStdNamespace()) {
        QualType only;
        for (const clang::TemplateArgument& argument : arguments) {
          if (argument.getKind() != clang::TemplateArgument::Type) continue;
          const QualType element = spelledElement(argument.getAsType());
          if (element.isNull()) continue;
          if (!only.isNull() && only.getCanonicalType() != element.getCanonicalType()) return {};
          only = element;
        }
        return only;
      }
    }
    const QualType next = type->getLocallyUnqualifiedSingleStepDesugaredType();
    if (next.getTypePtr() != type.getTypePtr()) {
      type = next;
    } else if (const auto* array = dyn_cast<clang::ArrayType>(type)) {
      type = array->getElementType();
    } else {
      type = type->getPointeeType();
    }
  }
  return {};
}

/// Like spelledElement, but it also follows a handle through what drops the spelling: `auto`, a
/// view, and the members of standard containers.
QualType declaredElement(const clang::Expr* expression) {
  if (!expression) return {};
  expression = expression->IgnoreUnlessSpelledInSource();
  const auto* call = dyn_cast<clang::CallExpr>(expression);
  const auto* method =
      call ? llvm::dyn_cast_or_null<clang::CXXMethodDecl>(call->getDirectCallee()) : nullptr;
  if (const QualType spelled = spelledElement(expression->getType()); !spelled.isNull()) {
    return spelled;
  }
  if (const auto* reference = dyn_cast<clang::DeclRefExpr>(expression)) {
    const auto* variable = dyn_cast<clang::VarDecl>(reference->getDecl());
    const bool isAuto = variable && variable->getType()->getContainedAutoType();
    return isAuto && !variable->isInvalidDecl() ? declaredElement(variable->getInit()) : QualType();
  }
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(expression)) {
    return declaredElement(unary->getSubExpr());
  }
  if (!method) return {};
  const clang::SourceManager& manager = method->getASTContext().getSourceManager();
  const bool isView =
      isNamed(method, "brook::stream::domain") || isNamed(method, "brook::iter::domain");
  if (!isView && !manager.isInSystemHeader(method->getLocation())) return {};
  const auto* memberCall = dyn_cast<clang::CXXMemberCallExpr>(call);
  if (memberCall) return declaredElement(memberCall->getImplicitObjectArgument());
  return llvm::isa<clang::CXXOperatorCallExpr>(call) ? declaredElement(call->getArg(0))
                                                     : QualType();
}

/// The `T` of a `brook::Stream<T>`.
QualType typedElement(QualType type) {
  const auto* record =
      llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  return isNamed(record, "brook::Stream") ? record->getTemplateArgs()[0].getAsType() : QualType();
}

bool isHandle(QualType type) {
  return isNamed(type->getAsCXXRecordDecl(), "brook::stream") || !typedElement(type).isNull();
}

HostArgument::Kind kindOf(QualType type) {
  using Kind = HostArgument::Kind;
  if (type->isDependentType()) return Kind::Other;
  if (isHandle(type)) return Kind::Stream;
  if (isNamed(type->getAsCXXRecordDecl(), "brook::iter")) return Kind::Iterator;
  if (type->isPointerType() || type->isArrayType()) {
    return isHandle(QualType(type->getPointeeOrArrayElementType(), 0)) ? Kind::StreamPointer
                                                                       : Kind::Pointer;
  }
  return type->isArithmeticType() ? Kind::Number : Kind::Other;
}

class Gatherer : public clang::RecursiveASTVisitor<Gatherer> {
public:
  Gatherer(clang::ASTContext& context, const RenderedText& text, const HostParseRequest& request,
           HostFacts& facts)
      : context_(context),
        manager_(context.getSourceManager()),
        text_(text),
        request_(request),
        facts_(facts) {}

  static bool shouldVisitTemplateInstantiations() { return true; }

  bool VisitCallExpr(clang::CallExpr* call) {
    gatherCall(call->getCallee(), {call->getArgs(), call->getNumArgs()}, call->getDirectCallee(),
               /*isDependent=*/call->isTypeDependent());
    return true;
  }

  /// What Clang keeps of a call that it could not resolve: the callee, then the arguments.
  bool VisitRecoveryExpr(clang::RecoveryExpr* recovery) {
    const llvm::ArrayRef<clang::Expr*> parts = recovery->subExpressions();
    const char* last = manager_.getCharacterData(manager_.getSpellingLoc(recovery->getEndLoc()));
    if (!parts.empty() && *last == ')') {
      gatherCall(parts.front(), parts.drop_front(), nullptr, /*isDependent=*/false);
    }
    return true;
  }

  bool VisitFunctionTemplateDecl(clang::FunctionTemplateDecl* pattern) {
    if (!isStub(pattern) || !pattern->isFirstDecl()) return true;
    for (const clang::FunctionDecl* instance : pattern->specializations()) {
      if (!instance->isReferenced()) continue;
      HostInstantiation& found = facts_.instantiations.emplace_back();
      found.name = fullName(*pattern);
      found.offset = mainFileOffset(manager_, instance->getPointOfInstantiation());
      for (const auto& argument : instance->getTemplateSpecializationArgs()->asArray()) {
        found.arguments.push_back(spell(argument));
      }
    }
    return true;
  }

private:
  bool isStub(const clang::NamedDecl* declaration) const {
    const clang::SourceLocation where = declaration->getLocation();
    return manager_.isWrittenInMainFile(where) &&
           text_.isGenerated(manager_.getFileOffset(where)) &&
           request_.kernelNames.contains(fullName(*declaration));
  }

  bool isUsersTemplate(const clang::NamedDecl* declaration) const {
    return llvm::isa<clang::FunctionTemplateDecl>(declaration) &&
           !manager_.isInSystemHeader(declaration->getLocation());
  }

  /// A library's function can win a call only because the streams have not been typed yet.
  bool yieldsToUsersTemplate(const clang::FunctionDecl& function) const {
    const clang::DeclContext* scope = function.getDeclContext();
    if (!scope->isTranslationUnit() || !manager_.isInSystemHeader(function.getLocation()))
      return false;
    return llvm::any_of(scope->lookup(function.getDeclName()), [&](const clang::NamedDecl* other) {
      return isUsersTemplate(other) &&
             other->getAsFunction()->getNumParams() == function.getNumParams();
    });
  }

  void gatherCall(const clang::Expr* callee, llvm::ArrayRef<clang::Expr*> arguments,
                  const clang::FunctionDecl* resolved, bool isDependent) {
    callee = callee->IgnoreParenImpCasts();
    HostCall call;
    llvm::SmallVector<const clang::NamedDecl*> candidates;
    if (const auto* overloads = dyn_cast<clang::OverloadExpr>(callee)) {
      call.name = overloads->getName().getAsString();
      call.hasTemplateArguments = overloads->hasExplicitTemplateArgs();
      for (const clang::NamedDecl* each : overloads->decls())
        candidates.push_back(each->getUnderlyingDecl());
    } else if (const auto* reference = dyn_cast<clang::DeclRefExpr>(callee)) {
      candidates.push_back(reference->getDecl());
      const clang::SourceLocation where = reference->getLocation();
      // `using sim::step;` does not bring the twin along.
      const bool isImported = llvm::isa<clang::UsingShadowDecl>(reference->getFoundDecl());
      if (where.isFileID() && manager_.isWrittenInMainFile(where) && !isImported)
        call.nameOffset = manager_.getFileOffset(where);
    } else {
      return;
    }
    if (!candidates.empty()) call.name = fullName(*candidates.front());
    call.isKernel = request_.kernelNames.contains(call.name) &&
                    llvm::all_of(candidates, [&](const clang::NamedDecl* candidate) {
                      return isStub(candidate) && fullName(*candidate) == call.name;
                    });
    if (resolved && yieldsToUsersTemplate(*resolved)) {
      resolved = nullptr;
      call.isTemplate = true;
    }
    call.isTemplate |= llvm::any_of(candidates, [&](auto* one) { return isUsersTemplate(one); });
    if (!call.isKernel && !call.isTemplate) return;
    // With an unknown name or a pack among them, not even the number of arguments is certain.
    const bool isUncertain = llvm::any_of(arguments, [](const clang::Expr* argument) {
      return argument->containsErrors() || llvm::isa<clang::PackExpansionExpr>(argument);
    });
    if (isUncertain || (isDependent && candidates.empty())) call.isKernel = false;

    call.offset = mainFileOffset(manager_, callee->getBeginLoc());
    call.isResolved = resolved != nullptr;
    call.isDependent = isDependent;
    for (const clang::Expr* argument : arguments) call.arguments.push_back(describe(argument));
    if (call.isKernel && !candidates.empty()) {
      for (const auto* parameter : candidates.front()->getAsFunction()->parameters()) {
        call.expected.push_back(spell(spelledElement(parameter->getType())));
      }
    }
    facts_.calls.push_back(std::move(call));
  }

  HostArgument describe(const clang::Expr* expression) const {
    expression = expression->IgnoreUnlessSpelledInSource();
    HostArgument argument;
    const QualType type = expression->getType();
    argument.kind = type.isNull() ? HostArgument::Kind::Other : kindOf(type);
    argument.offset = mainFileOffset(manager_, expression->getBeginLoc());
    if (argument.kind == HostArgument::Kind::Other) return argument;

    const QualType typed = typedElement(QualType(type->getPointeeOrArrayElementType(), 0));
    argument.isTyped = !typed.isNull();
    argument.element = spell(argument.isTyped ? typed : declaredElement(expression));
    const auto* wrapper = dyn_cast<clang::CallExpr>(expression);
    if (wrapper && isNamed(wrapper->getDirectCallee(), "brook::detail::typed")) {
      expression = wrapper->getArg(0);
    }
    locateSpelling(expression->getSourceRange(), argument);
    if (argument.text.empty()) {
      llvm::raw_string_ostream out(argument.text);
      expression->printPretty(out, nullptr, context_.getPrintingPolicy());
    }
    return argument;
  }

  void locateSpelling(clang::SourceRange range, HostArgument& argument) const {
    const clang::LangOptions& language = context_.getLangOpts();
    clang::CharSourceRange characters = clang::Lexer::makeFileCharRange(
        clang::CharSourceRange::getTokenRange(range), manager_, language);
    if (characters.isInvalid() && range.getBegin() == range.getEnd()) {
      const clang::SourceLocation spelling = manager_.getSpellingLoc(range.getBegin());
      characters = clang::Lexer::getAsCharRange(clang::SourceRange(spelling), manager_, language);
    }
    if (characters.isInvalid() || !manager_.isWrittenInMainFile(characters.getBegin())) return;
    argument.spellingBegin = manager_.getFileOffset(characters.getBegin());
    argument.spellingEnd = manager_.getFileOffset(characters.getEnd());
    const llvm::StringRef written =
        llvm::StringRef(text_.text).slice(argument.spellingBegin, argument.spellingEnd);
    if (!written.contains('\n')) argument.text = written;
  }

  ElementSpelling spell(const clang::TemplateArgument& argument) const {
    if (argument.getKind() != clang::TemplateArgument::Integral) return spell(argument.getAsType());
    const std::string number = std::to_string(argument.getAsIntegral().getExtValue());
    return {number, number, number};
  }

  ElementSpelling spell(QualType type) const {
    if (type.isNull() || type->isDependentType()) return {};
    const clang::PrintingPolicy& policy = context_.getPrintingPolicy();
    const QualType canonical = type.getCanonicalType().getUnqualifiedType();
    ElementSpelling spelling{canonical.getAsString(policy), type.getAsString(policy),
                             clang::TypeName::getFullyQualifiedName(canonical, context_, policy,
                                                                    /*WithGlobalNsPrefix=*/true)};
    if (const clang::TagDecl* tag = canonical->getAsTagDecl()) {
      const clang::TypedefNameDecl* alias = tag->getTypedefNameForAnonDecl();
      spelling.kernel = alias ? fullName(*alias) : fullName(*tag);
    }
    if (spelling.kernel == "signed char") spelling.kernel = "char";
    if (spelling.kernel.ends_with("long long")) spelling.kernel.erase(spelling.kernel.rfind(' '));
    return spelling;
  }

  clang::ASTContext& context_;
  const clang::SourceManager& manager_;
  const RenderedText& text_;
  const HostParseRequest& request_;
  HostFacts& facts_;
};

class Consumer : public clang::ASTConsumer {
public:
  Consumer(clang::ASTContext& context, const RenderedText& text, const HostParseRequest& request,
           HostFacts& facts)
      : manager_(context.getSourceManager()), gatherer_(context, text, request, facts) {}

private:
  bool isLibrarys(const clang::Decl* declaration) const {
    return manager_.isInSystemHeader(declaration->getLocation());
  }

  bool shouldSkipFunctionBody(clang::Decl* function) override { return isLibrarys(function); }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    for (clang::Decl* declaration : context.getTranslationUnitDecl()->decls()) {
      if (!isLibrarys(declaration)) gatherer_.TraverseDecl(declaration);
    }
  }

  const clang::SourceManager& manager_;
  Gatherer gatherer_;
};

class GatherAction : public clang::ASTFrontendAction {
public:
  GatherAction(const RenderedText& text, const HostParseRequest& request, HostFacts& facts)
      : text_(text), request_(request), facts_(facts) {}

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*path*/) override {
    compiler.getFrontendOpts().SkipFunctionBodies = !request_.needsLibraryBodies;
    return std::make_unique<Consumer>(compiler.getASTContext(), text_, request_, facts_);
  }

  const RenderedText& text_;
  const HostParseRequest& request_;
  HostFacts& facts_;
};

class ErrorGatherer : public clang::DiagnosticConsumer {
public:
  explicit ErrorGatherer(std::vector<HostError>& errors) : errors_(errors) {}

private:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    if (level < clang::DiagnosticsEngine::Error) return;
    llvm::SmallString<128> message;
    size_t offset = 0;
    if (diagnostic.hasSourceManager() && diagnostic.getLocation().isValid()) {
      const clang::SourceManager& manager = diagnostic.getSourceManager();
      const clang::SourceLocation where = manager.getFileLoc(diagnostic.getLocation());
      offset = mainFileOffset(manager, where);
      if (!manager.isWrittenInMainFile(where)) message = where.printToString(manager) + ": ";
    }
    diagnostic.FormatDiagnostic(message);
    errors_.push_back({offset, message.str().str()});
  }

  std::vector<HostError>& errors_;
};

}  // namespace

HostFacts parseHost(const RenderedText& text, const HostParseRequest& request,
                    const LanguageOptions& options) {
  HostFacts facts;
  ErrorGatherer errors(facts.errors);
  runClang(std::make_unique<GatherAction>(text, request, facts), request.path, text.text, options,
           errors);
  return facts;
}

}  // namespace brcc
