#include "support/harness.hpp"

int main(int argc, char** argv) { return theca::perf::run(argc, argv); }
