// The text of a failed lookup, and the slot in which users' kernels leave one.

#include <theca/core/error.hpp>
#include <theca/core/finalize.hpp>
#include <theca/table/faults.hpp>

#include <cstdio>
#include <mutex>
#include <optional>

namespace theca::detail {
namespace {

/// Such as " in mixture 3", or nothing.
std::string numbered(const char* before, std::uint64_t number) {
  return number == unnumbered ? "" : text(before, number);
}

std::string fault_text(const Fault& fault) {
  const auto real = [](std::uint64_t value) { return bit_cast<double>(value); };
  const auto unknown = [&](const char* thing, const char* place) {
    return text("there is no ", thing, " ", static_cast<std::int64_t>(fault.first),
                numbered(place, fault.third), ": there are ", fault.second, " ", thing,
                "s, numbered from 0.");
  };
  switch (static_cast<LookupFault>(fault.code)) {
    case LookupFault::outside:
      return text("x = ", number_text(real(fault.first)), " is ",
                  real(fault.first) < real(fault.second) ? "below the first" : "above the last",
                  " point of ", fault.third == unnumbered ? "a table" : "table",
                  numbered(" ", fault.third), ", ", number_text(real(fault.second)),
                  ", and that end is Outside::error. Extend the table, or choose another Outside.");
    case LookupFault::unknown_table: return unknown("table", " for mixture ");
    case LookupFault::unknown_mixture: return unknown("mixture", " for query ");
    case LookupFault::bad_weight: break;
  }
  return text("the weight of table ", fault.second, numbered(" in mixture ", fault.third), " is ",
              real(fault.first), ". Weights must be finite.");
}

std::string kernel_fault_text(const Fault& fault) {
  return "a lookup in an earlier kernel gave NaN: " + fault_text(fault);
}

class SharedLookupSlot {
 public:
  SharedLookupSlot() { end_host_syncs_with(throw_shared_lookup_fault); }

  FaultRecorder recorder() const { return recorder_; }
  std::optional<Fault> take() {
    const std::scoped_lock lock(mutex_);
    return recorder_.take();
  }

 private:
  void close() {
    end_host_syncs_with(nullptr);
    fence_all("theca::check_lookups");
    if (const auto fault = take())
      std::fprintf(stderr, "theca: %s\n", kernel_fault_text(*fault).c_str());
  }

  ErrorSlot slot_;
  FaultRecorder recorder_ = slot_.recorder();
  std::mutex mutex_;
  AtFinalize close_{[this] { close(); }};
};

// Never destroyed: Kokkos may be finalized after the static objects have gone.
SharedLookupSlot& shared_lookup_slot() {
  if (!Kokkos::is_initialized())
    fail("lookups that can fail, as with Outside::error, keep their errors in Kokkos's memory. ",
         "Make such a table after Kokkos::initialize.");
  static auto* const slot = new SharedLookupSlot;
  return *slot;
}

}  // namespace

void throw_lookup_fault(const Fault& fault) { fail(fault_text(fault)); }

FaultRecorder shared_lookup_recorder() { return shared_lookup_slot().recorder(); }

void throw_shared_lookup_fault() {
  if (const auto fault = shared_lookup_slot().take()) fail(kernel_fault_text(*fault));
}

}  // namespace theca::detail
