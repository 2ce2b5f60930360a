#pragma once

// Python's `marshal` format: a tree of objects, each opened by a type letter. The letter's top bit enters the object
// in a table, so that it can be referred to later. Which objects get that bit depends on reference counts in the
// compiler, which is why equal code is often stored as different bytes.

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "io/reader.h"

namespace diffcause::bytecode::python {

struct Object;

struct Code {
  std::string counts;  ///< of arguments and the like, and the flags, as lines
  std::uint32_t first_line = 0;
  const Object* instructions = nullptr;
  const Object* constants = nullptr;
  const Object* names = nullptr;
  const Object* locals = nullptr;
  const Object* file_name = nullptr;
  const Object* name = nullptr;
  const Object* line_table = nullptr;
  // Until 3.10:
  const Object* free_variables = nullptr;
  const Object* cell_variables = nullptr;
  // From 3.11:
  const Object* local_kinds = nullptr;
  const Object* qualified_name = nullptr;
  const Object* exception_table = nullptr;
};

struct Object {
  enum class Type { scalar, string, bytes, sequence, set, code, reference };

  Type type = Type::scalar;
  char letter = 0;
  bool flagged = false;
  std::size_t height = 0;            ///< how deep it nests, references included
  std::string text;                  ///< a scalar as Python writes it; the content of a string; a container's type
  std::vector<const Object*> items;  ///< of a container; the target of a reference
  const Code* code = nullptr;
  const Object* parent = nullptr;  ///< the code object that it is stored in
};

/// All the objects of one file. Only `objects` holds references; everything else points to their targets.
class Marshal {
 public:
  /// Reads one object. `magic` is the number that opens the file, and decides the layout of code objects.
  Marshal(Reader& reader, unsigned magic);
  Marshal(const Marshal&) = delete;
  Marshal& operator=(const Marshal&) = delete;
  ~Marshal() = default;

  /// In the order in which they are stored.
  [[nodiscard]] const std::deque<Object>& objects() const { return objects_; }

 private:
  const Object* read(Reader& reader, const Object* parent, std::size_t depth);
  void read_value(Reader& reader, Object& object, std::size_t depth);
  void read_code(Reader& reader, Object& object, std::size_t depth);

  unsigned magic_;
  std::deque<Object> objects_;
  std::deque<Code> codes_;
  std::vector<const Object*> flagged_;  ///< null while the object is being read
};

}  // namespace diffcause::bytecode::python
