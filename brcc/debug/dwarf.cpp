#include "debug/dwarf.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FileSystem.h>

#include <climits>

#include "debug/dwarf_types.h"
#include "support/namespaces.h"

namespace brcc::debug {
namespace {

/// Version 5 would bring more sections to embed, and nothing that is needed here.
constexpr unsigned kDwarfVersion = 4;

/// What the functions of a module share.
class Unit {
public:
  Unit(llvm::Module& module, const Diagnostics& files, Location first)
      : builder(module), types(builder), files_(files) {
    if (llvm::sys::fs::current_path(folder_)) folder_.clear();
    builder.createCompileUnit(llvm::dwarf::DW_LANG_C_plus_plus_14, fileOf(first), "brcc",
                              /*isOptimized=*/false, "", 0);
    module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
    module.addModuleFlag(llvm::Module::Max, "Dwarf Version", kDwarfVersion);
  }

  llvm::DIFile* fileOf(Location where) {
    return builder.createFile(files_.fileName(where.file), folder_);
  }

  llvm::DISubprogram* subprogram(const Scope& call) {
    // The arguments of a template may have namespaces of their own.
    const llvm::StringRef name = call.function;
    const llvm::StringRef space = spaceOf(name.take_until([](char each) { return each == '<'; }));
    llvm::DIScope* owner = nullptr;
    for (const llvm::StringRef part : llvm::split(space, "::")) {
      if (!part.empty()) owner = builder.createNameSpace(owner, part, /*ExportSymbols=*/false);
    }
    // Without a linkage name, gdb would add the types of the parameters to the name of a frame.
    return builder.createFunction(
        owner, name.drop_front(space.size()), name, fileOf(call.location), call.location.line,
        builder.createSubroutineType(builder.getOrCreateTypeArray({nullptr})), call.location.line,
        llvm::DINode::FlagPrototyped,
        llvm::DISubprogram::SPFlagDefinition | llvm::DISubprogram::SPFlagLocalToUnit);
  }

  llvm::DIBuilder builder;
  DwarfTypes types;

private:
  const Diagnostics& files_;
  llvm::SmallString<128> folder_;
};

class Describer {
public:
  Describer(Unit& unit, llvm::Function& function, const Annotations& annotations)
      : unit_(unit),
        function_(function),
        annotations_(annotations),
        code_(&function.getEntryBlock().front()) {}

  void run() {
    for (const Scope& scope : annotations_.scopes) addScope(scope);
    function_.setSubprogram(scopes_[&annotations_.scopes.front()].node->getSubprogram());
    for (const Copy& copy : annotations_.copies) addCopy(copy);
    for (const Variable& variable : annotations_.variables) declare(variable);

    // Blocks lie in the order of the source. So the line table has one row for each statement, at
    // its mark, and a jump to any other place lands in the middle of a line, where no step ends.
    llvm::DebugLoc statement;
    for (llvm::Instruction& each : llvm::make_early_inc_range(llvm::instructions(function_))) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&each);
      if (!call || call->getCalledOperand()->getName() != kObserverName) {
        each.setDebugLoc(statement);
        continue;
      }
      const auto* number = llvm::cast<llvm::ConstantInt>(call->getArgOperand(0));
      const Event& event = annotations_.events[number->getZExtValue()];
      if (event.scope) statement = locate(event.location, *event.scope);
      code_.SetInsertPoint(call);
      code_.SetCurrentDebugLocation(statement);
      event.copy ? store(event, call->getArgOperand(1), call->getArgOperand(2)) : mark();
      call->eraseFromParent();
    }
  }

private:
  struct Frame {
    llvm::DILocalScope* node = nullptr;
    llvm::DILocation* inlinedAt = nullptr;
  };

  /// A macro or an `#include` can put a statement in another file than its function.
  llvm::DILocation* locate(Location where, const Scope& scope) {
    auto [node, inlinedAt] = scopes_[&scope];
    if (where.file != scope.location.file)
      node = unit_.builder.createLexicalBlockFile(node, unit_.fileOf(where));
    return llvm::DILocation::get(function_.getContext(), where.line, where.column, node, inlinedAt);
  }

  void addScope(const Scope& scope) {
    Frame frame = scopes_.lookup(scope.parent);
    const Location where = scope.location;
    if (scope.function.empty()) {
      frame.node = unit_.builder.createLexicalBlock(frame.node, unit_.fileOf(where), where.line,
                                                    where.column);
    } else {
      frame = {unit_.subprogram(scope), scope.parent ? locate(scope.call, *scope.parent) : nullptr};
    }
    scopes_[&scope] = frame;
  }

  void addCopy(const Copy& copy) {
    const uint64_t size = copy.rank == 0 ? copy.type->size : sizeof(StreamCopy);
    llvm::AllocaInst* memory = code_.CreateAlloca(llvm::ArrayType::get(code_.getInt8Ty(), size));
    memory->setAlignment(llvm::Align(sizeof(uint64_t)));
    copies_[&copy] = memory;
    // What is not declared yet is shown too, and must have no lengths that make no sense.
    if (copy.contents.empty()) {
      code_.CreateMemSet(memory, code_.getInt8(0), size, memory->getAlign());
      return;
    }
    code_.CreateMemCpy(memory, memory->getAlign(), code_.CreateGlobalString(copy.contents),
                       llvm::Align(), size);
  }

  void declare(const Variable& variable) {
    llvm::DIBuilder& builder = unit_.builder;
    llvm::DILocalScope* scope = scopes_[variable.scope].node;
    llvm::DIFile* file = unit_.fileOf(variable.location);
    llvm::DIType* type = unit_.types.of(*variable.copy);
    const unsigned line = variable.location.line;
    llvm::DILocalVariable* node =
        variable.parameter == 0 ? builder.createAutoVariable(scope, variable.name, file, line, type)
                                : builder.createParameterVariable(
                                      scope, variable.name, variable.parameter, file, line, type);
    builder.insertDeclare(copies_[variable.copy], node, builder.createExpression(),
                          locate(variable.scope->location, *variable.scope),
                          &*code_.GetInsertPoint());
  }

  /// Gives a statement an instruction, even if all its work has been folded away.
  void mark() {
    code_.CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(code_.getVoidTy(), false), "nop",
                                          "", /*hasSideEffects=*/true));
  }

  void store(const Event& event, llvm::Value* offset, llvm::Value* bits) {
    code_.CreateAlignedStore(code_.CreateTrunc(bits, code_.getIntNTy(CHAR_BIT * event.bytes)),
                             code_.CreatePtrAdd(copies_[event.copy], offset), llvm::Align(),
                             /*isVolatile=*/true);
  }

  Unit& unit_;
  llvm::Function& function_;
  const Annotations& annotations_;
  llvm::IRBuilder<> code_;
  llvm::DenseMap<const Scope*, Frame> scopes_;
  llvm::DenseMap<const Copy*, llvm::AllocaInst*> copies_;
};

}  // namespace

void describe(llvm::Module& module, const llvm::StringMap<const Annotations*>& entries,
              const Diagnostics& files) {
  std::optional<Unit> unit;
  for (llvm::Function& function : module) {
    const Annotations* annotations = entries.lookup(function.getName());
    if (!annotations) continue;
    if (!unit) unit.emplace(module, files, annotations->scopes.front().location);
    Describer(*unit, function, *annotations).run();
  }
  if (unit) unit->builder.finalize();
}

}  // namespace brcc::debug
