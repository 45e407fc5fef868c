#pragma once
// Classes whose methods are in their own source file. On a GPU that needs relocatable device code.

#include <theca/hierarchy/mirror.hpp>

namespace theca::test::separate {

struct Law {
  virtual ~Law() = default;
  KOKKOS_FUNCTION virtual double at(double x) const = 0;
};

class Polynomial : public Law {
 public:
  KOKKOS_FUNCTION double at(double x) const override;

 private:
  Vector<double> coefficients_{1, 2, 3};
  THECA_MEMBERS(coefficients_);
};

THECA_DERIVED(Law, Polynomial);

class Material {
 public:
  KOKKOS_FUNCTION double conductivity(double temperature) const;

 private:
  std::unique_ptr<Law> law_ = std::make_unique<Polynomial>();
  THECA_MEMBERS(law_);
};

}  // namespace theca::test::separate
