// A plugin for clang-tidy 19, whose checks would otherwise walk all of LLVM's, Clang's and the
// standard library's headers for every file, and then drop what they found there.
#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <clang-tidy/ClangTidyModuleRegistry.h>

namespace {

using clang::ast_matchers::MatchFinder;

/// Reports nothing. The unit is matched before all that it holds, so the other checks see the
/// scope.
class OwnCodeOnly : public clang::tidy::ClangTidyCheck {
public:
  using ClangTidyCheck::ClangTidyCheck;

  void registerMatchers(MatchFinder* finder) override {
    finder->addMatcher(clang::ast_matchers::translationUnitDecl(), this);
  }

  void check(const MatchFinder::MatchResult& result) override {
    std::vector<clang::Decl*> own;
    for (clang::Decl* each : result.Context->getTranslationUnitDecl()->noload_decls()) {
      const clang::SourceLocation place = each->getLocation();
      if (place.isValid() && !result.SourceManager->isInSystemHeader(place)) own.push_back(each);
    }
    result.Context->setTraversalScope(own);
  }
};

class Module : public clang::tidy::ClangTidyModule {
public:
  void addCheckFactories(clang::tidy::ClangTidyCheckFactories& factories) override {
    factories.registerCheck<OwnCodeOnly>("brook-own-code-only");
  }
};

const clang::tidy::ClangTidyModuleRegistry::Add<Module> registration("brook", "Brook's settings");

}  // namespace
