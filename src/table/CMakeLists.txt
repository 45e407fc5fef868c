target_sources(theca PRIVATE
  faults.cpp
  index_builder.cpp
  point_checks.cpp
  stored_points.cpp
  table_set.cpp
  union_grids.cpp
  upload.cpp
)
