#ifndef BROOK_DEVICES_OPENCL_CHAINS_H
#define BROOK_DEVICES_OPENCL_CHAINS_H

#include <map>
#include <string>

#include "device/chain.h"
#include "device/device.h"
#include "devices/opencl/chain_program.h"
#include "devices/opencl/programs.h"

namespace brook::detail {

/// Runs a chain of maps as one kernel, once the program for it is worth building.
///
/// A driver takes up to a second to build one. So a chain runs call by call until that has lost as
/// much time as the build would take, which is far less if an earlier process has built it. Only
/// the first large chain of a process is built at once: it takes the place of its own kernels,
/// which many drivers compile at their first launch.
class OpenclChains final : public ChainRunner {
public:
  OpenclChains(Device& device, Programs& programs, const Adapter& adapter);

  bool takes(const abi::Kernel& kernel) const override;
  bool admit(const Chain& chain, const abi::Kernel* fold) override;
  void run(Chain& chain) override;

private:
  /// The descriptors of a chain's program, and what it has cost to do without.
  struct Known {
    enum class State : uint8_t { Unbuilt, Built, Refused };

    State state = State::Unbuilt;
    double secondsLost = 0;
    double secondsToBuild = 0;
    abi::Module module = {};
    abi::Kernel kernel = {};
  };

  bool fits(const Chain& chain, const abi::Kernel* fold) const;
  void build(Known& known, const ChainProgram& program, const Chain& chain,
             const abi::Kernel* fold);

  Device& device_;
  Programs& programs_;
  const Adapter& adapter_;
  uint64_t mostArgumentBytes_;
  uint64_t cores_;
  /// Has an entry for each program that has been built, so that the driver's cache has it too.
  BinaryCache builtBefore_{true};
  bool hasBuilt_ = false;
  std::map<std::string, Known> known_;
};

}  // namespace brook::detail

#endif
