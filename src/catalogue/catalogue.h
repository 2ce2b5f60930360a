#pragma once

#include <map>
#include <string>
#include <vector>

#include "catalogue/diagnosis.h"
#include "catalogue/shape.h"
#include "catalogue/vocabulary.h"

// What is known about how builds go wrong. It is written in TOML, in data/, and built into the program.

namespace diffcause {

/// A fix that can be made mechanically in a suspect line. data/rewrites.toml describes the fields.
struct Rewrite {
  Pattern fixes;
  Pattern file;
  Pattern find;
  std::string with;
};

struct Catalogue {
  std::vector<Shape> shapes;
  Vocabulary words;
  std::map<Cause, std::vector<Diagnosis>> diagnoses;    ///< in the order in which they are tried
  std::map<Cause, std::vector<Diagnosis::Lead>> leads;  ///< those that hold for every diagnosis of a cause
  std::vector<Rewrite> rewrites;
};

const Catalogue& catalogue();

}  // namespace diffcause
