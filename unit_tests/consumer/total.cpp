#include "model.hpp"

int total(const theca::Handle<const Model>& model, int rows) {
  int total = 0;
  Kokkos::parallel_reduce(
      "total", rows,
      KOKKOS_LAMBDA(int i, int& sum) {
        for (const int value : model->rows[i]) sum += value;
      },
      total);
  return total;
}
