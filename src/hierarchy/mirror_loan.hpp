#pragma once

#include <theca/core/lease.hpp>

#include <memory>
#include <utility>

namespace theca::detail {

class Engine;

/// What every Handle holds. The engine is that of its mirror, if it has one.
struct MirrorLoan : Loan, std::enable_shared_from_this<MirrorLoan> {
  explicit MirrorLoan(std::shared_ptr<const void> lent, std::weak_ptr<Engine> lender = {})
      : Loan(std::move(lent)), engine(std::move(lender)) {}

  /// A new loan of the same storage, for a writable handle.
  std::shared_ptr<MirrorLoan> for_writing() {
    auto loan = std::make_shared<MirrorLoan>(storage, engine);
    loan->for_reading = shared_from_this();
    return loan;
  }
  bool is_writable() const { return for_reading != nullptr; }

  std::weak_ptr<Engine> engine;
};

}  // namespace theca::detail
