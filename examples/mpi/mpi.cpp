// One rank reads a model and all get it; then the ranks share a dictionary among them.
#include <theca/mpi/mpi.hpp>

#include <memory>
#include <vector>

struct Model {
  theca::Vector<theca::Vector<double>> tables{{1, 2}, {3}};
  THECA_MEMBERS(tables);
};

bool run(int rank, int ranks) {
  const auto host = rank == 0 ? std::make_unique<Model>() : nullptr;
  const auto model = theca::broadcast(MPI_COMM_WORLD, 0, host.get());
  double last = 0;
  Kokkos::parallel_reduce(
      "last", 1, KOKKOS_LAMBDA(int, double& sum) { sum += model->tables[1][0]; }, last);

  // Which ranks have seen each key?
  const std::vector<long> seen{42, 100 + rank};
  const auto dict = theca::group_by_key(MPI_COMM_WORLD, "seen by", seen, std::vector{rank, rank});
  const theca::Ragged<int> rows = dict.find(std::vector<long>{42, 7});

  return last == 3 && rows.value_count() == static_cast<std::size_t>(ranks);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  Kokkos::initialize(argc, argv);
  const bool right = run(rank, ranks);
  Kokkos::finalize();
  MPI_Finalize();
  return right ? 0 : 1;
}
