#include "support/namespaces.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Twine.h>

namespace brcc {

llvm::StringRef spaceOf(llvm::StringRef name) {
  const size_t last = name.rfind("::");
  return last == llvm::StringRef::npos ? "" : name.take_front(last + 2);
}

llvm::StringRef unqualified(llvm::StringRef name) { return name.drop_front(spaceOf(name).size()); }

class Namespaces::Search {
public:
  Search(const Namespaces& all, const Viewpoint& from, Exists exists)
      : all_(all), from_(from), exists_(exists) {}

  Found run(llvm::StringRef space, llvm::StringRef name) {
    pending_.emplace_back(space, name);
    Found found;
    // Imports may form cycles and long chains, so this is a work list.
    for (size_t next = 0; next < pending_.size(); ++next) {
      const auto [where, wanted] = pending_[next];
      if (std::string full = where + wanted;
          exists_(full) && !llvm::is_contained(found.names, full)) {
        found.isOwn |= next == 0;
        found.names.push_back(std::move(full));
      }
      expand(where, wanted);
    }
    return found;
  }

private:
  void expand(const std::string& space, llvm::StringRef name) {
    const auto [head, rest] = name.split("::");
    if (!rest.empty() && all_.names_.contains(space + head.str()))
      visit(space + head.str() + "::", rest.str());
    const auto follow = [&, head = head](const Import& import) {
      if (import.space != space || import.firstDeclaration > from_.declaration) return;
      if (import.alias.empty()) visit(import.target, name.str());
      if (import.alias == head) {
        visit(spaceOf(import.target).str(),
              (unqualified(import.target) + name.drop_front(head.size())).str());
      }
    };
    if (const auto here = all_.imports_.find(space); here != all_.imports_.end())
      llvm::for_each(here->second, follow);
    llvm::for_each(from_.imports, follow);
  }

  void visit(std::string space, std::string name) {
    if (visited_.insert(space + ' ' + name).second)
      pending_.emplace_back(std::move(space), std::move(name));
  }

  const Namespaces& all_;
  const Viewpoint& from_;
  Exists exists_;
  llvm::SmallVector<std::pair<std::string, std::string>, 1> pending_;
  llvm::StringSet<> visited_;
};

Namespaces::Found Namespaces::find(llvm::StringRef written, const Viewpoint& from,
                                   Exists exists) const {
  llvm::StringRef space = written.consume_front("::") ? "" : llvm::StringRef(from.space);
  for (;; space = spaceOf(space.drop_back(2))) {
    if (space.empty() && from.isLibrarys) return {};
    Found found = Search(*this, from, exists).run(space, written);
    if (!found.names.empty() || space.empty()) return found;
  }
}

std::optional<Import> Namespaces::rename(llvm::StringRef alias, llvm::StringRef written,
                                         const Viewpoint& from) const {
  Viewpoint open = from;
  open.isLibrarys = false;
  const Found found = find(written, open, [&](auto name) { return names_.contains(name); });
  if (found.names.empty()) return std::nullopt;
  return Import{from.space, alias.str(), found.names.front(), from.declaration};
}

std::optional<Import> Namespaces::importAll(llvm::StringRef written, const Viewpoint& from) const {
  std::optional<Import> import = rename("", written, from);
  if (import) import->target += "::";
  return import;
}

std::optional<Import> Namespaces::importOne(llvm::StringRef written, const Viewpoint& from) const {
  const llvm::StringRef space = spaceOf(written);
  if (space.empty()) return std::nullopt;
  std::optional<Import> import = space == "::" ? Import{from.space, "", "", from.declaration}
                                               : importAll(space.drop_back(2), from);
  if (!import) return std::nullopt;
  import->alias = unqualified(written);
  import->target += import->alias;
  return import;
}

}  // namespace brcc
