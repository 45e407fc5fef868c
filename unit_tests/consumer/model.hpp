#pragma once

#include <theca/theca.hpp>

struct Model {
  theca::Vector<theca::Vector<int>> rows;
  THECA_MEMBERS(rows);
};

int total(const theca::Handle<const Model>& model, int rows);
