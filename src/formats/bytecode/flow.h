#pragma once

// Where do the constants of one file go? The answer is a graph. Its nodes are constants, variables and the results of
// expressions, and an edge says that one value becomes part of another. Some nodes are used: printed, compared, passed
// to a function. Some are bound to a name. A constant has the uses and the names of all the nodes that it reaches.
//
// The order of instructions is ignored, and variables of one name are one node. Both can only add uses.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/use.h"

namespace diffcause::bytecode {

class Flow {
 public:
  using Node = std::uint32_t;
  /// A value that is not followed. Whatever reaches it has a use that is not understood.
  static constexpr Node nowhere = 0;

  Node add();
  Node variable(std::string_view name);
  /// A node whose value is stored in the variable `name`, of the class `scope` if that is not empty.
  Node binding(std::string_view scope, std::string_view name);
  /// A node whose value is stored in a map under `key`.
  Node entry(Node map, std::string_view key);

  void pass(Node from, Node to);
  /// The witness reads `it is ACTION in PLACE`.
  void use(Node node, Use use, std::string_view action, std::string_view place);

  /// Call it once, after all of the above and before `reading`.
  void settle();
  [[nodiscard]] Reading reading(Node node) const;

 private:
  struct Usage {
    Use use = Use::comment;
    std::string witness;
  };
  struct Name {
    std::string key;
    std::string stem;  ///< what a field and its getter have in common
    Node map = nowhere;
  };
  /// All but `sources` are indices into `usages_` and `names_`, where 0 is none.
  struct Fate {
    std::uint32_t usage = 0;
    std::uint32_t name = 0;
    std::uint32_t other_name = 0;
    std::vector<Node> sources;
  };

  Node named(Name name);
  bool inherit(Node heir, Node from);
  [[nodiscard]] std::string key_of(std::uint32_t name) const;

  std::vector<Fate> nodes_ = {{.usage = 1}};
  std::vector<Usage> usages_ = {{}, {Use::data, ""}};
  std::vector<Name> names_ = {{}};
  std::map<std::string, Node, std::less<>> variables_;
};

/// The operands of one function, as its instructions are visited in order. Where paths part or meet, and at any
/// instruction that is not understood, they are given up.
class Operands {
 public:
  struct Value {
    Flow::Node node = Flow::nowhere;
    std::string text;  ///< the string that it is, or the name that it was loaded by
    bool is_string = false;
    bool is_new = false;  ///< a container that nothing else refers to yet
  };

  Operands(Flow& flow, std::string place) : flow_(flow), place_(std::move(place)) {}

  void push(Value value) { stack_.push_back(std::move(value)); }
  Value pop();
  /// The lowest comes first. There may be fewer than `count`, if some were given up.
  std::vector<Value> pop(std::size_t count);
  void duplicate();
  void give_up();

  /// Pushes a value that is made of these.
  void join(const std::vector<Value>& parts, bool is_new = false);
  /// Makes `item` a part of `container`, under `key` if that is a string.
  void insert(const Value& container, const Value& item, const Value& key);
  void use(const std::vector<Value>& values, Use use, std::string_view action);
  Flow::Node local(std::size_t index);

 private:
  Flow& flow_;
  std::string place_;
  std::vector<Value> stack_;
  std::map<std::size_t, Flow::Node> locals_;
};

/// Enough of a name to know it by. Names are copied often, and an input can make them very long.
inline std::string_view shortened(std::string_view name) { return name.substr(0, 100); }

/// Whether `word` is one of `words`, which have a space on each side.
bool is_among(std::string_view word, std::string_view words);

}  // namespace diffcause::bytecode
