#pragma once
// The engine behind Mirror and MirrorRef, as the templates see it.

#include <theca/core/lease.hpp>
#include <theca/core/span.hpp>
#include <theca/hierarchy/description.hpp>
#include <theca/hierarchy/stream.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <typeinfo>

namespace theca::detail {

/// An object, or a run of them, somewhere in the host hierarchy.
struct Part {
  const void* address;
  const std::type_info* type;
  std::size_t size;  // of one; 0 if only `type` tells, as for an object known by its base
  std::size_t count;
};

template <class T>
Part part_of(const T& object) {
  if constexpr (std::is_polymorphic_v<T>)
    return {dynamic_cast<const void*>(std::addressof(object)), &typeid(object), 0, 1};
  else
    return {std::addressof(object), &typeid(T), sizeof(T), 1};
}

template <class T>
Part part_of(const Span<T>& elements) {
  return {elements.data(), &typeid(T), sizeof(T), elements.size()};
}

template <class T, std::size_t extent>
Part part_of(const std::span<T, extent>& elements) {
  return part_of(Span<T>(elements.data(), elements.size()));
}

/// The device half's root object, and what keeps it alive.
struct Granted {
  void* root;
  std::shared_ptr<Loan> loan;
};

/// A null `part` stands for the whole object. A null `stream` is the one it was made with.
class MirrorState {
 public:
  virtual ~MirrorState() = default;

  virtual std::shared_ptr<void> view_host() const = 0;
  virtual Granted view_device() = 0;
  virtual std::shared_ptr<void> modify_host(const Part* part) = 0;
  virtual Granted modify_device(const Part* part) = 0;
  virtual void sync_host(Stream* stream) = 0;
  virtual void sync_device(Stream* stream) = 0;
  virtual bool need_sync_host() const = 0;
  virtual bool need_sync_device() const = 0;
  virtual void clear_sync_state() = 0;
  virtual std::size_t device_bytes() const = 0;
  virtual std::string report() const = 0;
};

/// Mirrors `*object`, which the pointer owns or, if it has no owner, borrows.
std::shared_ptr<MirrorState> make_mirror_state(std::unique_ptr<Stream> stream, Describe describe,
                                               std::shared_ptr<void> object,
                                               const std::type_info& dynamic_type);

/// Where `part` is on the device. A writable loan comes to cover it.
void* device_address(Loan* loan, const Part& part);

}  // namespace theca::detail
