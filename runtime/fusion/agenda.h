// Divides the recipes behind some contents into passes. See Note [Fusion].
#ifndef BROOK_FUSION_AGENDA_H
#define BROOK_FUSION_AGENDA_H

#include <memory>
#include <span>
#include <string_view>

#include "fusion/fused_pass.h"

namespace brook::detail {

/// It lives while the right to run deferred calls is claimed.
class Agenda {
public:
  /// `reason` says why the roots are needed now, for the profile.
  Agenda(std::vector<std::shared_ptr<Contents>> roots, std::string reason,
         const std::vector<std::weak_ptr<Recipe>>& all, Habits& habits)
      : roots_(std::move(roots)), reason_(std::move(reason)), all_(all), habits_(habits) {}

  void store() { runUpTo({}, nullptr); }

  /// Runs all passes but the last, and gives that one with the reduction as its end. If the two
  /// cannot go together, it stores the roots and gives null.
  std::unique_ptr<FusedPass> runUpTo(std::span<const Feed::Input> folded, const abi::Kernel* fold);

private:
  void collect(const Contents& contents);
  void addCompanions();
  /// Says whether there are any.
  bool findPending(bool withCompanions);
  Recipes related() const;
  std::unique_ptr<FusedPass> passOf(std::span<const std::shared_ptr<Recipe>> recipes,
                                    std::span<const Feed::Input> folded = {},
                                    const abi::Kernel* fold = nullptr) const;
  size_t bestLength(std::span<const std::shared_ptr<Recipe>> recipes) const;
  void noteEnd(const FusedPass& pass, std::string_view reason) const;
  void run(FusedPass& pass, std::string_view reason) const;
  void runOneByOne();

  std::vector<std::shared_ptr<Contents>> roots_;
  std::string reason_;
  const std::vector<std::weak_ptr<Recipe>>& all_;
  Habits& habits_;
  /// What is left to run, in order, and those of them that no root needs.
  Recipes pending_;
  Recipes companions_;
};

}  // namespace brook::detail

#endif
