// Lets the first level of a reduction take inputs straight from the deferred calls that owe them.
#ifndef BROOK_CALL_FED_INPUTS_H
#define BROOK_CALL_FED_INPUTS_H

#include <memory>

#include "call/call.h"

namespace brook::detail {

class FedInputs {
public:
  /// Binds the call's streams. If `readsInOrder`, its launches read the domain in row-major order,
  /// and the inputs that are still owed are left for a Feed.
  FedInputs(Call& call, bool readsInOrder);

  /// Starts the call's dispatch, which has been planned. Its units have `unitLength` elements, and
  /// cover [begin, end).
  void launch(uint64_t unitLength, uint64_t begin, uint64_t end, uint64_t bytes);
  /// To be called once every element has been read. Later launches are plain ones.
  void commit();

private:
  Call& call_;
  std::unique_ptr<Feed> feed_;
};

}  // namespace brook::detail

#endif
