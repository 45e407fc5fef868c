# Each example checks its own result.
add_subdirectory(hierarchy)
