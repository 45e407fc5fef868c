#pragma once

#include <theca/hierarchy/mirror.hpp>

#include <memory>
#include <vector>

namespace theca::test::shapes {

class Shape {
 public:
  virtual ~Shape() = default;
  KOKKOS_FUNCTION virtual double area() const = 0;
  double scale = 1;
  THECA_MEMBERS(scale);
};

class Rectangle : public Shape {
 public:
  Rectangle(double width, double height) : sides_{width, height} {}
  KOKKOS_FUNCTION double area() const override { return scale * sides_[0] * sides_[1]; }

 private:
  Vector<double> sides_;
  THECA_MEMBERS(theca::base<Shape>(this), sides_);
};

struct Labelled {
  virtual ~Labelled() = default;
  int label = 3;
  THECA_MEMBERS(label);
};

/// Its Shape is not at its start.
class Square final : public Labelled, public Shape {
 public:
  explicit Square(double side) : side_(side) {}
  KOKKOS_FUNCTION double area() const override { return scale * side_ * side_; }

 private:
  double side_;
  THECA_MEMBERS(theca::base<Labelled>(this), theca::base<Shape>(this), side_);
};

THECA_DERIVED(Shape, Square, Rectangle);

struct Scene {
  std::vector<std::unique_ptr<Shape>> owned;
  std::vector<Rectangle> in_place;
  Shape* chosen = nullptr;
  THECA_MEMBERS(owned, in_place, theca::link(chosen));
};

/// Launches its kernel from a source file that mirrors nothing. The index -1 is `chosen`.
double area_elsewhere(const Handle<const Scene>& scene, int index);

}  // namespace theca::test::shapes
