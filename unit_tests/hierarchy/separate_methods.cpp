#include "hierarchy/separate.hpp"

namespace theca::test::separate {

KOKKOS_FUNCTION double Polynomial::at(double x) const {
  double value = 0;
  for (const double coefficient : coefficients_) value = value * x + coefficient;
  return value;
}

KOKKOS_FUNCTION double Material::conductivity(double temperature) const {
  return THECA_CALL(*get(law_), at, temperature);
}

}  // namespace theca::test::separate
