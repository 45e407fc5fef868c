#pragma once

#include <theca/hierarchy/access.hpp>

#include <cstddef>
#include <initializer_list>
#include <utility>
#include <vector>

namespace theca {

/// A `std::vector` whose element access is legal in kernels, so the methods of a mirrored class
/// stay as they are. Its iterators are pointers. It grows, and is copied, on the host only.
///
///     KOKKOS_FUNCTION double at(int i) const { return cells_[i]; }
///     theca::Vector<double> cells_;
template <class T>
class Vector : public std::vector<T> {
  using Base = std::vector<T>;

 public:
  using iterator = T*;
  using const_iterator = const T*;

  using Base::Base;
  Vector() = default;
  // Written out, so that nvcc refuses a kernel's copy even where this is a system header.
  Vector(const Vector& other) : Base(other) {}
  Vector(Vector&& other) noexcept : Base(std::move(other)) {}
  Vector& operator=(const Vector& other) { return static_cast<Vector&>(Base::operator=(other)); }
  Vector& operator=(Vector&& other) noexcept {
    return static_cast<Vector&>(Base::operator=(std::move(other)));
  }
  ~Vector() = default;
  Vector(const Base& values) : Base(values) {}
  Vector(Base&& values) noexcept : Base(std::move(values)) {}
  Vector(std::initializer_list<T> values) : Base(values) {}

  KOKKOS_FUNCTION std::size_t size() const { return span(*this).size(); }
  KOKKOS_FUNCTION bool empty() const { return span(*this).empty(); }
  KOKKOS_FUNCTION T* data() { return span(*this).data(); }
  KOKKOS_FUNCTION const T* data() const { return span(*this).data(); }
  KOKKOS_FUNCTION T* begin() { return data(); }
  KOKKOS_FUNCTION const T* begin() const { return data(); }
  KOKKOS_FUNCTION const T* cbegin() const { return data(); }
  KOKKOS_FUNCTION T* end() { return span(*this).end(); }
  KOKKOS_FUNCTION const T* end() const { return span(*this).end(); }
  KOKKOS_FUNCTION const T* cend() const { return end(); }
  KOKKOS_FUNCTION T& operator[](std::size_t i) { return span(*this)[i]; }
  KOKKOS_FUNCTION const T& operator[](std::size_t i) const { return span(*this)[i]; }
  KOKKOS_FUNCTION T& front() { return span(*this).front(); }
  KOKKOS_FUNCTION const T& front() const { return span(*this).front(); }
  KOKKOS_FUNCTION T& back() { return span(*this).back(); }
  KOKKOS_FUNCTION const T& back() const { return span(*this).back(); }

  KOKKOS_FUNCTION T& at(std::size_t i) {
#if THECA_GPU_PASS
    if (i >= size()) Kokkos::abort("theca: Vector::at was given an index past the end.");
    return (*this)[i];
#else
    return Base::at(i);
#endif
  }
  KOKKOS_FUNCTION const T& at(std::size_t i) const { return const_cast<Vector&>(*this).at(i); }

  template <class... Args>
  T* insert(const T* position, Args&&... args) {
    return pointer_to(Base::insert(iterator_to(position), std::forward<Args>(args)...));
  }
  T* insert(const T* position, T&& value) { return emplace(position, std::move(value)); }
  T* insert(const T* position, std::initializer_list<T> values) {
    return insert(position, values.begin(), values.end());
  }
  template <class... Args>
  T* emplace(const T* position, Args&&... args) {
    return pointer_to(Base::emplace(iterator_to(position), std::forward<Args>(args)...));
  }
  T* erase(const T* position) { return erase(position, position + 1); }
  T* erase(const T* first, const T* last) {
    return pointer_to(Base::erase(iterator_to(first), iterator_to(last)));
  }

 private:
  typename Base::iterator iterator_to(const T* position) {
    return Base::begin() + (position - data());
  }
  T* pointer_to(typename Base::iterator position) { return data() + (position - Base::begin()); }
};

}  // namespace theca
