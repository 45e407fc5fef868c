#pragma once
// Everything public in Theca.

#include <theca/core/error.hpp>
#include <theca/core/span.hpp>
#include <theca/core/workspace.hpp>
#include <theca/hierarchy/device_object.hpp>
#include <theca/hierarchy/disjoint.hpp>
#include <theca/hierarchy/mirror.hpp>
#include <theca/ragged/build/adopt.hpp>
#include <theca/ragged/build/appender.hpp>
#include <theca/ragged/build/by_element.hpp>
#include <theca/ragged/build/by_emitter.hpp>
#include <theca/ragged/build/from_pairs.hpp>
#include <theca/ragged/build/single_pass.hpp>
#include <theca/ragged/build/vectors.hpp>
#include <theca/ragged/filter.hpp>
#include <theca/ragged/for_each.hpp>
#include <theca/ragged/ragged.hpp>
#include <theca/ragged/reduce.hpp>
#include <theca/ragged/sort.hpp>
#include <theca/table/batch.hpp>
#include <theca/table/grid.hpp>
#include <theca/table/make_mixtures.hpp>
#include <theca/table/presum.hpp>
#include <theca/table/table.hpp>
