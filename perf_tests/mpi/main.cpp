#include "mpi/world.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  benchmark::AddCustomContext("ranks", std::to_string(theca::perf::ranks()));
  const int status = theca::perf::run(argc, argv, theca::perf::my_rank() == 0, [](double value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return value;
  });
  MPI_Finalize();
  return status;
}
