#include "host/shared_copies.h"

#include <filesystem>

#include "host/declarators.h"
#include "host/dialect.h"
#include "host/record_traits.h"
#include "source/clang_invocation.h"
#include "source/struct_members.h"

namespace brcc {
namespace {

class SharedPrinter {
public:
  SharedPrinter(const PreprocessedSource& source, const Outline& outline, const HostText& text,
                llvm::StringRef headerPath, llvm::raw_ostream& out)
      : source_(source),
        tokens_(source.tokens),
        outline_(outline),
        text_(text),
        headerPath_(headerPath.str()),
        out_(out) {
    for (const llvm::StringRef name : outline.kernelSource.hostNames.keys())
      missingWords_.insert(unqualified(name));
    for (const auto& [index, range] : llvm::enumerate(outline.ranges)) {
      const auto parameters = matchKernelHead(tokens_, range.first);
      if (parameters && outline.isReplaced(index))
        missingWords_.insert(tokens_[*parameters - 1].text);
    }
    missingWords_.erase("operator");
  }

  void print(const KernelObjects& objects) {
    const std::vector<bool> isNeeded = findNeeded(objects);
    for (size_t index = 0; index < isNeeded.size(); ++index) {
      if (!isNeeded[index]) continue;
      const uint32_t file = tokens_[outline_.ranges[index].first].file;
      text_.isInlined(file) ? printCopy(index) : printOnce(includeFor(file));
      const std::string& space = outline_.nestingOf(index).space;
      for (const std::string& name : outline_.ranges[index].names) declared_.insert(space + name);
      for (const RecordSignature& record : objects.records) {
        if (record.declaration == index) out_ << defineElementTraits(record, outline_) << "\n\n";
      }
    }
  }

private:
  std::vector<bool> findNeeded(const KernelObjects& objects) {
    const auto add = [&](llvm::StringRef type) { words_.insert(type.split('[').first); };
    for (const KernelSignature& kernel : objects.kernels) {
      for (const ParameterSignature& parameter : kernel.parameters) add(parameter.type);
      llvm::for_each(kernel.templateArguments, add);
    }
    for (const RecordSignature& record : objects.records) {
      if (record.isUsedByKernels) add(record.name);
    }
    return withDependencies(source_, outline_, std::vector<bool>(outline_.ranges.size()), words_);
  }

  void printOnce(const std::string& line) {
    if (printed_.insert(line).second) out_ << line << '\n';
  }

  /// Guarded, since the headers of two files can hold the same declaration.
  void printCopy(size_t declaration) {
    const DeclarationRange& range = outline_.ranges[declaration];
    const SourceDeclaration& source = outline_.kernelSource.declarations[declaration];
    if (source.hasMoreThanData) printSystemIncludes(range.first);
    printImports(range.first, source.hasMoreThanData);

    std::string text;
    size_t cursor = range.first;
    if (const auto head = matchStructHead(tokens_, range.first, range.last)) {
      const std::vector<StructMember> members = splitMembers(tokens_, *head);
      for (const StructMember* member : membersToDrop(members)) {
        text += spell(cursor, member->first);
        cursor = member->last;
      }
    }
    text += spell(cursor, range.last);
    const std::string guard = guardName("SHARED", source.viewpoint.space + source.excerpt.text);
    out_ << "#ifndef " << guard << "\n#define " << guard << '\n'
         << outline_.nestingOf(declaration).enclose(llvm::StringRef(text).ltrim().str())
         << "\n#endif\n";
  }

  /// The methods that need what only the `.br` file has, also through each other.
  std::vector<const StructMember*> membersToDrop(llvm::ArrayRef<StructMember> members) const {
    llvm::StringSet<> missing = missingWords_;
    for (const StructMember& member : members) {
      if (member.kind == StructMember::Kind::Function) missing.erase(tokens_[member.name].text);
      if (member.kind != StructMember::Kind::Data) continue;
      for (size_t index = member.first; index < member.last; ++index)
        missing.erase(tokens_[index].text);
    }
    std::vector<const StructMember*> dropped;
    for (size_t before = SIZE_MAX; std::exchange(before, dropped.size()) != dropped.size();) {
      dropped.clear();
      for (const StructMember& member : members) {
        const bool isFunction = member.kind == StructMember::Kind::Function;
        if (!isFunction && member.kind != StructMember::Kind::Constructor) continue;
        if (!needsBrookFile(member, missing)) continue;
        dropped.push_back(&member);
        if (isFunction && !tokens_[member.name].is("operator"))
          missing.insert(tokens_[member.name].text);
      }
    }
    return dropped;
  }

  bool needsBrookFile(const StructMember& method, const llvm::StringSet<>& missing) const {
    // A parameter may have the name of a host variable.
    llvm::StringSet<> parameters;
    for (size_t index = method.name; index < tokens_.next(method.name + 1); ++index)
      parameters.insert(tokens_[index].text);
    const auto tokens =
        llvm::ArrayRef(source_.tokens).slice(method.first, method.last - method.first);
    const auto isMissing = [&](const Token& token) {
      return missing.contains(token.text) && !parameters.contains(token.text);
    };
    return llvm::any_of(tokens, isMissing) ||
           !rewriteDeclarators(tokens, outline_.typeNames, nullptr).empty();
  }

  std::string spell(size_t first, size_t last) const {
    std::string text;
    for (size_t index = first; index < last; ++index) {
      if (!tokens_[index].isOneOf({";", ","})) text += ' ';
      if (isUnsignedVector(tokens_, index)) {
        text += 'u';
        ++index;
      }
      text += tokens_[index].text;
    }
    return text;
  }

  /// Those before a token, since a method may use any of them.
  void printSystemIncludes(size_t token) {
    printOnce(kImplicitIncludes.rtrim().str());
    for (const auto& [index, file] : llvm::enumerate(source_.files)) {
      if (!text_.isInlined(index)) continue;
      for (const Include& include : file.includes) {
        const bool isRead = include.file && text_.isInlined(*include.file);
        if (include.isAngled && !isRead && !include.path.empty() && include.tokensBefore <= token)
          printOnce("#include <" + include.name + '>');
      }
    }
  }

  /// Those before a token that bring in what has been declared. Only methods can need any others.
  void printImports(size_t token, bool hasMethods) {
    for (const auto& [first, last, import] : outline_.nestings.imports()) {
      if (first > token) break;
      const auto isBroughtIn = [&, &import = import](llvm::StringRef name) {
        return name.starts_with(import->target) &&
               (import->alias.empty() || words_.contains(import->alias));
      };
      const bool isStandard = tokens_[first + 1].is("std") || tokens_[first + 2].is("std");
      if (import ? llvm::any_of(declared_.keys(), isBroughtIn) : hasMethods && isStandard)
        printOnce(outline_.nestings.at(first).enclose(tokens_.spell(first, last)));
    }
  }

  /// The `#include` of the outermost plain header around `file`.
  std::string includeFor(uint32_t file) const {
    const auto parentOf = [&](uint32_t child) {
      return source_.files[child].parent.value_or(PreprocessedSource::kMainFile);
    };
    while (!text_.isInlined(parentOf(file))) file = parentOf(file);
    const Include& include =
        source_.files[parentOf(file)].includeAt(source_.files[file].includedAt);
    if (include.isAngled) return "#include <" + include.name + '>';
    std::error_code error;
    const std::filesystem::path folder =
        std::filesystem::absolute(headerPath_, error).parent_path();
    const std::string relative = std::filesystem::relative(include.path, folder, error).string();
    const bool isUsable =
        !relative.empty() && relative.find_first_of("\"\r\n") == std::string::npos;
    return isUsable ? "#include \"" + relative + '"' : includeOf(include.path);
  }

  const PreprocessedSource& source_;
  TokenView tokens_;
  const Outline& outline_;
  const HostText& text_;
  std::string headerPath_;
  llvm::raw_ostream& out_;
  /// The names of the file's host functions, variables and kernels.
  llvm::StringSet<> missingWords_;
  /// The words of all that is needed, and the full names of what has been printed.
  llvm::StringSet<> words_;
  llvm::StringSet<> declared_;
  llvm::StringSet<> printed_;
};

}  // namespace

void printSharedCopies(const KernelObjects& objects, const PreprocessedSource& source,
                       const Outline& outline, const HostText& text, llvm::StringRef headerPath,
                       llvm::raw_ostream& out) {
  SharedPrinter(source, outline, text, headerPath, out).print(objects);
}

}  // namespace brcc
