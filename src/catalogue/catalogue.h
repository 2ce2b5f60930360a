#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "catalogue/diagnosis.h"
#include "catalogue/shape.h"
#include "catalogue/vocabulary.h"

// What is known about how builds go wrong. It is written in TOML, in data/, and built into the program.

namespace diffcause {

struct Catalogue {
  std::vector<Shape> shapes;
  Vocabulary words;
  std::map<Cause, std::vector<Diagnosis>> diagnoses;  ///< in the order in which they are tried
};

const Catalogue& catalogue();

/// The files of data/, as one document.
std::string_view catalogue_text();

}  // namespace diffcause
