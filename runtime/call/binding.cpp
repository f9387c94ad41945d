// Gives a call's streams their memory.
//
// Note [Aliasing]
// A kernel sees its inputs and gathers as they were before the call. Where writing a stream could
// disturb such a read, either the writer gets a new buffer, which costs nothing if it overwrites
// the whole stream and little if its tasks can be seeded, or the reader gets a snapshot.
#include <algorithm>

#include "call/call.h"
#include "call/footprint.h"

namespace brook::detail {
namespace {

using abi::Role;

bool isReader(const Operand& operand) {
  return operand.role == Role::Input || operand.role == Role::Gather;
}

bool disturbs(const Operand& writer, const Operand& reader) {
  if (!writer.isWritten() || !isReader(reader) || !shareMemory(writer.storage(), reader.storage()))
    return false;
  // Kernels may assume that a gather's whole buffer is constant. See Note [Argument block].
  if (reader.role == Role::Gather) return true;
  const bool eachInstanceHasItsOwn =
      writer.role == Role::Output && coincide(*writer.window, *reader.window);
  return !eachInstanceHasItsOwn && mayOverlap(*writer.window, *reader.window);
}

/// Whether it has an instance for each element of its storage, which nothing else writes.
bool coversStorage(const Call& call, const Operand& writer) {
  if (!writer.window->isReplaceableOn(*call.device) || call.isPartial ||
      writer.role == Role::Scatter) {
    return false;
  }
  return std::ranges::none_of(call.operands, [&](const Operand& other) {
    return &other != &writer && other.isWritten() && &other.storage() == &writer.storage();
  });
}

/// Whether a task is a stretch of each output, into which the device can copy the old values.
bool canSeed(const Call& call) {
  return call.device->traits().takesSeeds && call.kernel->kind == abi::KernelKind::Map &&
         call.kernel->main.cpuGroup[0] == 0;
}

/// Most calls write no stream that they also take as another argument, and need no further care.
bool hasAliases(const Call& call) {
  for (const Operand& writer : call.operands) {
    if (!writer.isWritten()) continue;
    for (const Operand& other : call.operands) {
      if (&other != &writer && other.window && shareMemory(other.storage(), writer.storage()))
        return true;
    }
  }
  return false;
}

/// A device may have a copy of each, and then one's changes would undo the other's.
void requireSeparateLoans(const Call& call) {
  for (const Operand& first : call.operands) {
    for (const Operand& second : call.operands) {
      if (first.isWritten() && second.isWritten() && &first.storage() != &second.storage() &&
          shareMemory(first.storage(), second.storage())) {
        call.refuse(describe(first), " and ", describe(second), " were wrapped separately, but ",
                    "overlap; wrap the memory once, and pass views of that [R0105]");
      }
    }
  }
}

Memory bindWriter(Call& call, Operand& writer, bool mayAlias) {
  Storage& storage = writer.storage();
  Memory memory = storage.forOverwriting(*call.device);
  if (memory && !mayAlias) return memory;
  const bool disturbsReader = std::ranges::any_of(
      call.operands, [&](const Operand& reader) { return disturbs(writer, reader); });
  const bool needsOldValues = writer.role == Role::Output && writer.parameter->isRead;
  if (!coversStorage(call, writer) || (needsOldValues && !(disturbsReader && canSeed(call))))
    return storage.forUpdating(*call.device);
  if (memory && !disturbsReader) return memory;
  if (needsOldValues) {
    call.dispatch.seeds.push_back(
        {writer.slot, storage.forReading(*call.device), writer.window->type->size});
  }
  writer.replacement = storage.allocate(*call.device);
  return writer.replacement->buffer.memory();
}

void takeSnapshot(Call& call, Operand& reader) {
  Device& device = *call.device;
  const uint32_t size = reader.window->type->size;
  const uint64_t bytes = spanOf(reader.view) * size;
  reader.buffer = device.pool().acquire(bytes);
  Memory& memory = call.dispatch.buffers[reader.slot];
  const Region source = {memory, reader.view, size};
  reader.view.offset = 0;
  device.measure("(snapshot)", 2 * bytes, [&] {
    // The gaps in the program's memory are not ours to read.
    if (reader.storage().isInPlaceOn(device))
      return device.copyRegion({reader.buffer.memory(), reader.view, size}, source);
    device.copy(reader.buffer.memory(), 0, memory, source.view.offset * size, bytes);
  });
  memory = reader.buffer.memory();
}

}  // namespace

void bindStreams(Call& call) {
  std::vector<Memory>& buffers = call.dispatch.buffers;
  for (const Operand& operand : call.operands) {
    if (isReader(operand) && !operand.isFed)
      buffers[operand.slot] = operand.storage().forReading(*call.device);
  }
  const bool mayAlias = hasAliases(call);
  if (mayAlias) requireSeparateLoans(call);
  for (Operand& operand : call.operands) {
    if (operand.isWritten()) buffers[operand.slot] = bindWriter(call, operand, mayAlias);
  }
  if (!mayAlias) return;
  for (Operand& reader : call.operands) {
    const auto writesInPlace = [&](const Operand& writer) {
      return !writer.replacement && disturbs(writer, reader);
    };
    if (isReader(reader) && std::ranges::any_of(call.operands, writesInPlace))
      takeSnapshot(call, reader);
  }
}

void storeViews(Call& call) {
  for (const Operand& operand : call.operands) {
    if (operand.role != Role::Iterator) call.dispatch.store(*operand.parameter, operand.view);
  }
  if (call.kernel->isChecked) storeFootprints(call);
}

void commitStreams(Call& call) noexcept {
  const abi::Launch& launch = call.dispatch.launch;
  for (Operand& operand : call.operands) {
    if (!operand.isWritten()) continue;
    if (operand.replacement) operand.storage().replace(std::move(operand.replacement));
    const Window& window = *operand.window;
    window.noteWritten(
        operand.role == Role::Output && call.isPartial
            ? partOf(window.view, std::to_array(launch.origin), std::to_array(launch.size))
            : window.view);
  }
}

}  // namespace brook::detail
