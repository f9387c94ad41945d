// The seam through which some streams keep their errors instead of throwing them.
#ifndef BROOK_API_ERROR_RECORDER_H
#define BROOK_API_ERROR_RECORDER_H

#include "brook/abi.h"
#include "brook/error.h"
#include "brook/error_codes.h"
#include "brook/handles.h"

namespace brook::detail {

/// A call as its stub made it. See brook/call.h.
struct CallRequest {
  const abi::Kernel& kernel;
  const void* const* arguments;
  bool reducesToVariable;
};

/// The runtime has one only after a program has made a stream that records its errors.
class ErrorRecorder {
public:
  /// These throw if elements that are about to be read come from an operation that failed.
  virtual void requireSound(const stream& source, const char* operation) = 0;
  virtual void requireSound(const CallRequest& request) = 0;

  /// These return false if the failure is for the caller to throw.
  virtual bool record(const stream& subject, BRerror code, const error& failure) = 0;
  virtual bool record(const CallRequest& request, const error& failure) = 0;

  /// Lets the result of a vout record, if the stream that it is about to replace does.
  virtual void handOver(const stream& replaced, const stream& result) = 0;

  /// What `domain` returns once its failure has been recorded on `parent`.
  virtual stream failedView(const stream& parent, const error& failure) = 0;

protected:
  ~ErrorRecorder() = default;
};

}  // namespace brook::detail

#endif
