// Describes kernels and structs to the host half of the compiler.
#include "sema/checker.h"

namespace brcc::sema {

KernelSignature Analyzer::describe(const syntax::Item& item, const Function* function) const {
  const syntax::Function& syntax = *item.function;
  // A typedef keeps its name, so that the host sees the type that the user has written.
  const auto spellType = [&](const std::string& name) {
    const auto isParameter = [&](auto& each) { return each.name.text == name; };
    if (llvm::any_of(syntax.templateParameters, isParameter)) return name;
    const Namespaces::Found found = source_.namespaces.find(
        name, item.origin->viewpoint, [&](llvm::StringRef full) { return names_.contains(full); });
    const Type* builtin = program_.types.builtin(name);
    if (found.names.empty() || (builtin && found.names.front() == name))
      return builtin ? hostSpelling(*builtin) : name;
    return name.starts_with("::") ? name : found.names.front();
  };
  KernelSignature signature;
  signature.name = item.space() + syntax.name.text;
  signature.location = syntax.name.location;
  signature.declaration = item.source();
  signature.returnType = spellType(syntax.returnType.name.text);
  signature.isReduce = syntax.qualifiers.isReduce;
  signature.isStatic = syntax.qualifiers.isStatic || item.origin->isInUnnamedNamespace;
  signature.isDefinition = syntax.body != nullptr;
  for (const syntax::TemplateParameter& parameter : syntax.templateParameters) {
    signature.templateParameters.push_back(
        {static_cast<TemplateParameterSignature::Kind>(parameter.kind), parameter.name.text});
  }
  for (const syntax::Declaration* parameter : syntax.parameters) {
    const syntax::Declarator& declarator = parameter->declarators.front();
    const Role role = Checker::roleOf(*parameter);
    signature.parameters.push_back(
        {declarator.name.text, role, spellType(parameter->type.name.text),
         std::vector<uint64_t>(declarator.dimensions.size()), declarator.name.location});
    signature.isReduce |= role == Role::Accumulator;
  }
  if (!function) return signature;

  // Only an instance needs its types spelt anew.
  for (auto [shown, parameter] : llvm::zip(signature.parameters, function->parameters)) {
    shown.sizes = parameter->sizes;
    if (!function->templateArguments.empty()) shown.type = hostSpelling(*parameter->type);
  }
  for (const TemplateArgument& argument : function->templateArguments)
    signature.templateArguments.push_back(spell(argument));
  return signature;
}

void Analyzer::describeKernels() {
  for (const auto& [item, callee] : kernels_) {
    // Host code cannot name an operator, and has its own form of the library's kernels.
    if (isOperator(item->function->name.text) || item->origin->viewpoint.isLibrarys) continue;
    auto* const* function = std::get_if<Function*>(&callee);
    declared_.push_back(function ? *function : nullptr);
    KernelSignature& signature = signatures_.emplace_back(describe(*item, declared_.back()));
    signature.isHostCallable = std::visit([](auto* each) { return each->isEntry; }, callee);
    signature.isOverloaded = demoted_.contains(callee);
  }
}

void Analyzer::describeRecords(const syntax::Unit& unit) {
  const auto used = resolved_;
  // The host may hold streams of structs that no kernel names.
  const Trial trial(*this);
  for (const syntax::Item& item : unit.items) {
    if (!item.declaration || item.declaration->type.members.empty()) continue;
    // What C++ has made more of is known by its size alone, until a kernel uses it.
    const SourceDeclaration& origin = *item.origin;
    const bool isPlain =
        item.space().empty() && !origin.isInUnnamedNamespace && !origin.hasMoreThanData;
    if (!isPlain && !used.contains(&item)) continue;
    resolve(item);
    const Type* type = resolved_.lookup(&item);
    if (!type || !type->isRecord() || type->name.empty()) continue;
    RecordSignature& record = records_.emplace_back();
    record.name = type->name;
    record.declaration = item.source();
    record.size = static_cast<uint32_t>(type->size);
    for (const Type::Member& member : type->members) {
      if (!origin.hasPrivateData) record.members.push_back({member.name, member.offset});
    }
    record.fields = fieldsOf(*type);
    record.type = type;
    record.isUsedByKernels = used.contains(&item);
    record.hasTag = !item.declaration->type.name.text.empty();
  }
}

}  // namespace brcc::sema
