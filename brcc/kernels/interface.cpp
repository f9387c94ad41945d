#include "kernels/interface.h"

#include "sema/tree.h"

namespace brcc {
namespace {

namespace json = llvm::json;

const char* nameOf(sema::Role role) {
  switch (role) {
  case sema::Role::Input: return "input";
  case sema::Role::Iterator: return "iterator";
  case sema::Role::Output: return "output";
  case sema::Role::Gather: return "gather";
  case sema::Role::Scatter: return "scatter";
  case sema::Role::Vout: return "vout";
  case sema::Role::Accumulator: return "accumulator";
  default: return "constant";
  }
}

const char* nameOf(TemplateParameterSignature::Kind kind) {
  using Kind = TemplateParameterSignature::Kind;
  return kind == Kind::Type ? "typename" : kind == Kind::Integer ? "int" : "kernel";
}

json::Object describe(const sema::Type& type, const sema::TypeTable& builtins) {
  json::Object object{{"name", type.name}, {"size", type.size}};
  if (type.isNumeric()) {
    object["scalar"] = builtins.numeric(type.scalar)->name;
    object["width"] = type.width;
  } else if (type.isArray()) {
    object["element"] = describe(*type.element, builtins);
    object["count"] = type.count;
  } else {
    json::Array members;
    for (const sema::Type::Member& member : type.members) {
      members.push_back(json::Object{{"name", member.name},
                                     {"offset", member.offset},
                                     {"type", describe(*member.type, builtins)}});
    }
    object["members"] = std::move(members);
  }
  return object;
}

}  // namespace

json::Object describeKernel(const KernelSignature& kernel) {
  const sema::TypeTable builtins;
  json::Array parameters;
  for (const auto& [index, parameter] : llvm::enumerate(kernel.parameters)) {
    json::Object object{{"name", parameter.name},
                        {"role", nameOf(parameter.role)},
                        {"spelling", parameter.type},
                        {"sizes", json::Array(parameter.sizes)}};
    if (kernel.function)
      object["type"] = describe(*kernel.function->parameters[index]->type, builtins);
    parameters.push_back(std::move(object));
  }
  json::Array templateParameters;
  for (const TemplateParameterSignature& parameter : kernel.templateParameters) {
    templateParameters.push_back(
        json::Object{{"name", parameter.name}, {"kind", nameOf(parameter.kind)}});
  }
  const auto prints = [](const sema::Function& function) { return function.prints; };
  return json::Object{{"name", kernel.name},
                      {"returns", kernel.returnType},
                      {"reduces", kernel.isReduce},
                      {"callable", kernel.isHostCallable},
                      {"prints", kernel.function && sema::reaches(*kernel.function, prints)},
                      {"parameters", std::move(parameters)},
                      {"templateParameters", std::move(templateParameters)},
                      {"templateArguments", json::Array(kernel.templateArguments)}};
}

json::Object describeRecord(const RecordSignature& record) {
  return describe(*record.type, sema::TypeTable());
}

}  // namespace brcc
