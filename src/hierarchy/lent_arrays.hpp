#pragma once

#include <theca/core/lease.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "hierarchy/layout.hpp"
#include "hierarchy/storage.hpp"

namespace theca::detail {

/// The arrays that handles have given Views of. Those must not move when the rest does.
class LentArrays {
 public:
  void add(const Block& owner, const std::shared_ptr<Loan>& loan);
  bool has(const Block& owner) const;

  /// The places that the arrays of `next` keep in `storage`, which is laid out as `now`.
  std::vector<Pin> pins(const Layout& now, const Storage& storage, const Layout& next);

 private:
  std::map<std::uintptr_t, std::vector<std::weak_ptr<Loan>>> loans_;  // by host address
};

}  // namespace theca::detail
