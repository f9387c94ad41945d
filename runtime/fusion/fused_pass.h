#ifndef BROOK_FUSION_FUSED_PASS_H
#define BROOK_FUSION_FUSED_PASS_H

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fusion/habits.h"
#include "fusion/recipe.h"

namespace brook::detail {

/// What is asked of a pass.
struct Demand {
  /// Contents that must be in memory afterwards, if the pass computes them.
  std::vector<const Contents*> stored;
  /// The inputs of a reduction that is to be the last step, and its kernel.
  std::span<const Feed::Input> folded;
  const abi::Kernel* fold = nullptr;
};

/// One run of some recipes. It decides which results are stored, and which only pass through the
/// cache. Nothing changes for the streams until `commit`. See Note [Fusion].
class FusedPass {
public:
  /// The recipes are in order, and have one device. This takes no buffers yet.
  FusedPass(std::span<const std::shared_ptr<Recipe>> recipes, const Demand& demand, Habits& habits);
  FusedPass(const FusedPass&) = delete;
  FusedPass& operator=(const FusedPass&) = delete;

  // See ChainRunner.
  double estimate() const { return device_.chainRunner().estimate(chain_); }
  bool admit() const { return isAlone() || device_.chainRunner().admit(chain_, fold_); }

  bool hasStencils() const;
  /// As the profile shows it, such as "8 x (stress + velocity)".
  std::string name() const;

  void allocate();
  /// A pass that ends in a reduction gives it a part of the elements at a time.
  void run(const Chain::Fold& fold = {});
  /// Once every element has been run, gives the stored contents their buffers.
  void commit();

private:
  /// What the pass knows about one of the chain's values.
  struct Value {
    /// Null for an output that nothing needs.
    std::shared_ptr<Contents> contents;
    Recipe::Output* output = nullptr;
    std::optional<unsigned> firstReader;
    unsigned lastReader = 0;
    /// Whether computing it again would cost more than storing it now.
    bool isWorthKeeping = false;
    /// Reads by the recipes that this pass makes unnecessary.
    unsigned finalReads = 0;
    /// Stored contents get a new buffer, or that of an input which dies in this pass.
    Buffer buffer;
    Contents* donor = nullptr;
    bool hasDonated = false;
  };

  bool isAlone() const { return chain_.steps.size() == 1; }
  unsigned valueOf(const std::shared_ptr<Contents>& contents);
  void addRead(const Access& access, const std::shared_ptr<Contents>& contents);
  void addStep(Recipe& recipe);
  void findLocalSteps();
  uint64_t habitOf(const Value& value) const;
  void weighRecomputing();
  void chooseWhatToStore(const Demand& demand);
  bool isSpare(unsigned input, const Chain::Write& write) const;
  void offerInheritance(unsigned step, const Chain::Write& write);
  bool canDonate(unsigned donor, unsigned step, const Chain::Write& write) const;
  void placeInMemory(unsigned step, const Chain::Write& write);
  void launchAlone();
  bool repaysDeferring() const;

  Recipes recipes_;
  Device& device_;
  Habits& habits_;
  const abi::Kernel* fold_;
  std::vector<Access> foldAccesses_;
  Chain chain_;
  /// One for each of the chain's.
  std::vector<Value> values_;
};

}  // namespace brook::detail

#endif
