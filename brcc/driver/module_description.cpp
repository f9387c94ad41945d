#include "driver/module_description.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SHA256.h>

#include "kernels/interface.h"

namespace brcc {
namespace {

namespace json = llvm::json;
using llvm::StringRef;

std::string asJsonText(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

std::string absolute(StringRef folder, StringRef name) {
  llvm::SmallString<128> path = llvm::sys::path::is_absolute(name) ? "" : folder;
  llvm::sys::path::append(path, name);
  (void)llvm::sys::fs::make_absolute(path);
  return asJsonText(path);
}

/// The comment on the lines just before the end of `text`, as it is written.
StringRef trailingComment(StringRef text) {
  text = text.rtrim(" \t");
  const size_t end = text.size();
  while (text.consume_back("\n")) {
    const size_t start = text.ends_with("*/") ? text.rfind("/*") : text.size();
    const size_t line = text.take_front(start).rfind('\n') + 1;
    const StringRef rest = text.drop_front(line).ltrim();
    if (!rest.starts_with("//") && !(start != text.size() && rest.starts_with("/*"))) break;
    text = text.take_front(line);
  }
  return {text.end(), end - text.size()};
}

/// Whether the same files may give other kernels at another time.
bool isVolatile(const PreprocessedSource& source) {
  return llvm::any_of(source.files, [](const SourceFile& file) {
    return llvm::any_of(std::array{"__DATE__", "__TIME", "__has_include"},
                        [&](StringRef word) { return StringRef(file.text).contains(word); });
  });
}

std::string digestOf(StringRef text) {
  return llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(text)), /*LowerCase=*/true);
}

/// All that a cache must watch, beside the main file and the flags.
json::Object describeDependencies(const Input& input, const LanguageOptions& language) {
  json::Object headers;
  for (const SourceFile& file : llvm::drop_begin(input.source.files))
    headers[absolute("", file.path)] = digestOf(file.text);
  // Those of a first round of preprocessing are no longer in memory.
  for (const std::string& path : input.dependencies.userHeaders) {
    if (headers.get(absolute("", path))) continue;
    const auto file = llvm::MemoryBuffer::getFile(path);
    headers[absolute("", path)] = digestOf(file ? (*file)->getBuffer() : "");
  }

  std::set<std::string> others;
  for (const std::string& path : input.dependencies.systemHeaders)
    others.insert(absolute("", path));
  // A file that comes to be at one of these places may hide the one that was read.
  for (const SourceFile& file : input.source.files) {
    for (const Include& include : file.includes) {
      if (!include.isAngled)
        others.insert(absolute(llvm::sys::path::parent_path(file.path), include.name));
      for (const std::string& folder : language.includeDirectories)
        others.insert(absolute(folder, include.name));
    }
  }
  std::erase_if(others, [&](const std::string& path) { return headers.get(path) != nullptr; });
  return json::Object{{"headers", std::move(headers)},
                      {"others", json::Array(others)},
                      {"volatile", isVolatile(input.source)}};
}

}  // namespace

std::string describeModule(const Input& input, const Outline& outline, const KernelUnit& kernels,
                           llvm::ArrayRef<KernelSignature> exported,
                           const LanguageOptions& language) {
  json::Array list;
  int64_t count = 0;
  for (const KernelSignature& kernel : exported) {
    json::Object entry = describeKernel(kernel);
    const Token& first = input.source.tokens[outline.ranges[kernel.declaration].first];
    const StringRef before = StringRef(input.source.files[first.file].text).take_front(first.begin);
    entry["comment"] = asJsonText(trailingComment(before));
    if (!kernel.descriptor.empty()) entry["index"] = count++;
    list.push_back(std::move(entry));
  }
  json::Array structs;
  for (const RecordSignature& record : kernels.records()) structs.push_back(describeRecord(record));
  return llvm::formatv(
      "{0}", json::Value(json::Object{{"kernels", std::move(list)},
                                      {"structs", std::move(structs)},
                                      {"dependencies", describeDependencies(input, language)}}));
}

}  // namespace brcc
