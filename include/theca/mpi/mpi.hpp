#pragma once
// Everything in Theca's MPI component. Link Theca::mpi.

#include <theca/mpi/broadcast_container.hpp>
#include <theca/mpi/broadcast_hierarchy.hpp>
#include <theca/mpi/distributed_dict.hpp>
#include <theca/theca.hpp>
