#pragma once
// Everything public in Theca.

#include <theca/core/error.hpp>
#include <theca/core/span.hpp>
#include <theca/core/workspace.hpp>
#include <theca/hierarchy/device_object.hpp>
#include <theca/hierarchy/disjoint.hpp>
#include <theca/hierarchy/mirror.hpp>
