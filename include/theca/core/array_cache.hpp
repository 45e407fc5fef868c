#pragma once

#include <theca/core/dual_array.hpp>
#include <theca/core/kokkos.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <typeinfo>
#include <vector>

namespace theca::detail {

/// Where an array may be used until it is dropped.
enum class Use : std::uint8_t {
  anywhere,         ///< a result, which its owner may hand to any instance
  on_this_instance  ///< a temporary, which the next one on that instance can simply queue behind
};

/// Arrays that are lent again once nothing else refers to them. One host thread uses it at a time.
///
///     const auto counts = cache.take<int, Device>(exec, "theca::counts", rows, Use::anywhere);
class ArrayCache {
 public:
  /// A private cache lends any array to anyone, and drops those that have been outgrown. A shared
  /// one lends an array only to the thread and instance that had it before.
  enum class Kind : std::uint8_t { private_cache, shared_cache };

  explicit ArrayCache(Kind kind) : kind_(kind) {}
  ArrayCache(const ArrayCache&) = delete;
  ArrayCache& operator=(const ArrayCache&) = delete;
  ~ArrayCache() { shrink_to(0, 0); }

  /// The bytes of its arrays, lent or not.
  std::size_t bytes() const { return bytes_; }
  /// Forgets the arrays that it lent longest ago until both bounds hold. Lent ones stay valid.
  void shrink_to(std::size_t most_bytes, std::size_t most_arrays);

  /// An uninitialized array that nothing else refers to. A new one gets the label.
  template <class T, KokkosDevice Device>
  DualArray<T, Device> take(const typename Device::execution_space& exec, const char* label,
                            std::size_t size, Use use) {
    using Array = DualArray<T, Device>;
    if (size == 0) return {};
    const Request request{&typeid(Array), size * sizeof(T), this_thread(),
                          Kokkos::Tools::Experimental::device_id(exec),
                          // A CPU's kernels have finished by the time their launch returns.
                          host_accessible<Device> ? Pending::nothing
                          : use == Use::anywhere  ? Pending::anywhere
                                                  : Pending::on_its_instance};
    const Owner* owner = lend_again(request);
    if (!owner) owner = add(request, std::make_unique<OwnerOf<Array>>(Array(exec, label, size)));
    return static_cast<const OwnerOf<Array>*>(owner)->array.first(size);
  }

 private:
  struct Owner {
    virtual ~Owner() = default;
    virtual bool is_idle() const = 0;
  };
  template <class Array>
  struct OwnerOf : Owner {
    explicit OwnerOf(const Array& owned) : array(owned) {}
    bool is_idle() const override { return !array.is_shared(); }
    Array array;
  };

  /// Where kernels may still be using an array that has been dropped.
  enum class Pending : std::uint8_t { nothing, on_its_instance, anywhere };
  struct Request {
    const std::type_info* type;
    std::size_t bytes;
    const void* thread;
    std::uint32_t instance;
    Pending pending;
  };
  /// An array with its last request, but with the bytes of the first.
  struct Entry : Request {
    std::unique_ptr<Owner> owner;
  };

  static const void* this_thread();
  const Owner* lend_again(const Request& request);
  const Owner* add(const Request& request, std::unique_ptr<Owner> owner);
  void drop_outgrown(const Request& request);
  void wait_for_idle_arrays();

  Kind kind_;
  std::size_t bytes_ = 0;
  std::vector<Entry> entries_;  // the one lent longest ago first
};

}  // namespace theca::detail
