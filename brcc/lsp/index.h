// What the names in a buffer mean.
#pragma once

#include <llvm/ADT/StringMap.h>

#include "lsp/meanings.h"
#include "lsp/symbols.h"
#include "lsp/workspace.h"
#include "source/preprocessed_source.h"

namespace brcc::lsp {

struct Macro {
  const SourceFile* file;
  const Directive* directive;

  const Token& name() const { return directive->tokens[2]; }
  std::string signature() const;
};

/// A token is named by its index among the preprocessed ones, which include those of headers.
class Index {
public:
  Index(const PreprocessedSource& source, const Meanings& meanings);

  const PreprocessedSource& source() const { return source_; }
  const SourceFile& buffer() const { return source_.files[PreprocessedSource::kMainFile]; }
  const TokenView& tokens() const { return tokens_; }
  llvm::ArrayRef<Symbol> symbols() const { return symbols_; }
  /// The last definition of each, or for the buffer's own, the last before `offset` if any is.
  llvm::StringMap<Macro> macrosAt(size_t offset) const;

  /// Where a token is written. For one from a macro's body, that is the invocation.
  Span spanOf(size_t token) const;
  /// The token of the buffer's text that touches an offset, in any arm or directive. Null if none
  /// does.
  const Token* writtenAt(size_t offset) const;
  /// The first token that does not start before an offset of the buffer.
  size_t tokenFrom(size_t offset) const;

  /// What a token names: nothing, one symbol, or the overloads that it may mean.
  std::vector<const Symbol*> resolve(size_t token) const;
  /// What a name would mean there, if it stood alone.
  std::vector<const Symbol*> lookUp(llvm::StringRef name, size_t token) const;
  /// What can be named there, the innermost first. After `.` or `::`, those are members.
  std::vector<const Symbol*> candidatesAt(size_t token) const;
  /// The built-in type, such as "float3", of what stands before the `.` before a token.
  std::string builtinTypeBefore(size_t token) const;
  /// "float2" for the last token of `v.xy`. Empty if that is no swizzle.
  std::string typeOfComponents(size_t token) const;
  /// With the deduced type in place of `auto`.
  std::string signatureOf(const Symbol& symbol) const;

private:
  /// A struct, an enum or a namespace; or else the name of a built-in type; or neither.
  struct Type {
    const Symbol* symbol = nullptr;
    std::string builtin = {};
  };

  std::string spaceAt(size_t token) const;
  std::vector<const Symbol*> declaredAround(size_t token) const;
  std::vector<const Symbol*> visibleAt(size_t token) const;
  std::vector<const Symbol*> membersOf(const Symbol& owner) const;
  std::vector<const Symbol*> bestNamed(llvm::StringRef name,
                                       std::vector<const Symbol*> candidates) const;
  Type typeOf(const Symbol& symbol) const;
  Type typeNamed(llvm::StringRef name) const;
  /// Of the expression or the name that ends with a token.
  Type typeEndingAt(size_t token) const;

  const PreprocessedSource& source_;
  const Meanings& meanings_;
  TokenView tokens_;
  std::vector<Symbol> symbols_;
  /// How many questions are open. Names that are defined by each other would ask for ever.
  mutable unsigned depth_ = 0;
};

}  // namespace brcc::lsp
