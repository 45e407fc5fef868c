#include "mpi/world.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  benchmark::AddCustomContext("ranks", std::to_string(theca::perf::ranks()));
  const int status = theca::perf::run(argc, argv, theca::perf::my_rank() == 0);
  MPI_Finalize();
  return status;
}
