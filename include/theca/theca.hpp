#pragma once
// Everything public in Theca.

#include <theca/core/error.hpp>
#include <theca/core/span.hpp>
#include <theca/core/workspace.hpp>
