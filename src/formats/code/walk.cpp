#include "formats/code/walk.h"

#include <algorithm>

namespace diffcause {

using enum Step::Flow;

std::endian instruction_order(const Program& program) {
  const bool follows_data =
      program.machine == Machine::ppc64 || program.machine == Machine::mips || program.machine == Machine::s390x;
  return follows_data ? program.byte_order : std::endian::little;
}

Walk::Walk(const Code& walked, Scan& out, std::uint32_t kept_by_calls)
    : code(walked),
      out_(out),
      kept_by_calls_(kept_by_calls),
      is_label_(code.bytes.size()),
      is_unvisited_(code.bytes.size()),
      has_operand_(code.bytes.size()) {}

void Walk::run(std::uint32_t least_size, const std::function<Step()>& decode) {
  const State entry = at_call_ = state_;
  find_starts(least_size, decode);
  is_following_ = true;
  for (const std::uint32_t start : out_.starts) {
    if (!is_unvisited_[start]) continue;
    // No jump is known to lead here, so it is a case of a switch, or else it handles an exception.
    auto source = computed_jumps_.lower_bound(start);
    if (source != computed_jumps_.begin()) --source;
    branches_.emplace_back(start, start == 0 ? entry : source != computed_jumps_.end() ? source->second : at_call_);
    while (!branches_.empty() || !doubtful_.empty()) {
      if (branches_.empty()) {
        branches_.emplace_back(*doubtful_.begin());
        doubtful_.erase(doubtful_.begin());
      }
      const std::uint32_t label = branches_.back().first;
      state_ = branches_.back().second;
      branches_.pop_back();
      follow(label, decode);
    }
  }
  finish_twins();
  const std::size_t finished = out_.operands.size();
  for (const Operand& part : lone_parts_) add(part);
  out_.has_loose_address = std::ranges::any_of(std::span(out_.operands).subspan(finished), [this](const Operand& part) {
    // ARM's literals are whole addresses.
    return code.program.machine != Machine::arm && part.use == Operand::Use::data && code.program.links.empty();
  });
}

void Walk::find_starts(std::uint32_t least_size, const std::function<Step()>& decode) {
  const auto size = static_cast<std::uint32_t>(code.bytes.size());
  for (offset_ = 0; offset_ < size;) {
    out_.starts.push_back(offset_);
    const auto data = data_.lower_bound(offset_);
    std::uint32_t room = (data != data_.end() ? data->first : size) - offset_;
    if (offset_ % least_size != 0) room = std::min(room, least_size - offset_ % least_size);
    Step step = room >= least_size ? decode() : Step{undecodable, 0, room == 0 ? data->second : room};
    if (room != 0 && step.size > room) step = {undecodable, 0, room};
    if (step.flow == undecodable) out_.data_starts.push_back(offset_);
    is_unvisited_[offset_] = step.flow != undecodable;
    if ((step.flow == branch || step.flow == jump) && step.target - code.address < size)
      is_label_[step.target - code.address] = true;
    offset_ += step.size;
  }
}

void Walk::follow(std::uint32_t start, const std::function<Step()>& decode) {
  bool is_after_call = false;
  for (offset_ = start; offset_ < code.bytes.size() && is_unvisited_[offset_];) {
    // The call may never return, and then only the jumps to this label know what the registers hold.
    if (is_after_call && is_label_[offset_]) {
      doubtful_.emplace(offset_, state_);
      return;
    }
    if (is_label_[offset_]) at_labels_.emplace(offset_, state_);
    is_unvisited_[offset_] = false;
    const Step step = decode();
    if (step.flow == branch || step.flow == jump) {
      const std::uint64_t label = step.target - code.address;
      if (label < code.bytes.size()) branches_.emplace_back(label, state_);
      is_after_call = false;
    } else if (step.flow == call) {
      for (unsigned reg = 0; reg < state_.registers.size(); ++reg) {
        if (bits(kept_by_calls_, reg, 1) == 0) forget(reg);
      }
      if (std::ranges::count(state_.registers, 0) <= std::ranges::count(at_call_.registers, 0)) at_call_ = state_;
      is_after_call = true;
    } else if (step.flow == computed_jump) {
      computed_jumps_.emplace(offset_, state_);
    }
    if (step.flow == jump || step.flow == computed_jump || step.flow == stop) return;
    offset_ += step.size;
  }
  join(offset_);
}

void Walk::join(std::uint64_t label) {
  const auto earlier = at_labels_.find(label);
  for (std::size_t reg = 0; earlier != at_labels_.end() && reg < state_.registers.size(); ++reg) {
    const std::uint32_t mine = state_.registers.at(reg);
    const std::uint32_t other = earlier->second.registers.at(reg);
    if (mine != other && mine != 0 && other != 0 && values_[mine].number == values_[other].number)
      twins_.emplace_back(mine, other);
  }
}

/// The code after a label is read once, but finishes what was begun on every way to it.
void Walk::finish_twins() {
  if (twins_.empty()) return;
  std::map<std::uint32_t, Operand> finished;
  for (const Operand& operand : out_.operands) finished.emplace(operand.offset, operand);
  for (int round = 0; round < 2; ++round) {
    for (const auto& [mine, other] : twins_) {
      const Operand& first = values_[other].parts[0];
      const auto whole = first.mask != 0 ? finished.find(first.offset) : finished.end();
      if (whole == finished.end()) continue;
      for (const Operand& part : values_[mine].parts) {
        const Operand operand{part.offset, whole->second.use, part.mask, whole->second.target};
        add(operand);
        if (part.mask != 0) finished.emplace(part.offset, operand);
      }
    }
  }
}

std::uint32_t Walk::number(std::uint64_t start, std::size_t size) const {
  if (start > code.bytes.size() || size > code.bytes.size() - start) return 0;
  const bool is_big = instruction_order(code.program) == std::endian::big;
  const std::string_view digits = code.bytes.view().substr(start, size);
  std::uint32_t value = 0;
  for (std::size_t i = 0; i < size; ++i)
    value = value << 8U | static_cast<std::uint8_t>(digits[is_big ? i : size - 1 - i]);
  return value;
}

void Walk::mark_data(std::uint64_t address, std::uint32_t size) {
  const std::uint64_t start = address - code.address;
  if (!is_following_ && start > offset_ && start < code.bytes.size()) data_.emplace(start, size);
}

Operand Walk::field(std::uint32_t mask, std::uint64_t target, Operand::Use use) const {
  return {offset_, use, instruction_order(code.program) == std::endian::big ? __builtin_bswap32(mask) : mask, target};
}

void Walk::add(const Operand& operand) {
  if (!is_following_ || operand.mask == 0 || operand.offset >= has_operand_.size() || has_operand_[operand.offset])
    return;
  has_operand_[operand.offset] = true;
  out_.operands.push_back(operand);
}

Step Walk::go(Step::Flow flow, std::uint32_t mask, std::uint64_t target) {
  add(field(mask, target, flow == call ? Operand::Use::call : Operand::Use::jump));
  return {flow, target};
}

void Walk::hold(unsigned reg, const Value& value, bool stands_alone) {
  state_.registers.at(reg) = values_.size();
  values_.push_back(value);
  if (!stands_alone || !is_following_) return;
  for (const Operand& part : value.parts) lone_parts_.push_back({part.offset, part.use, part.mask, value.number});
}

void Walk::set(unsigned reg, std::uint64_t value) { hold(reg, {value}, false); }

void Walk::begin(unsigned reg, const Operand& high, bool stands_alone) {
  hold(reg, {high.target, {high}}, stands_alone);
}

void Walk::extend(unsigned from, unsigned to, const Operand& more, bool stands_alone) {
  Value sum = values_[state_.registers.at(from)];
  if (!value(from) || (more.mask != 0 && sum.parts[1].mask != 0)) {
    forget(to);
    return;
  }
  sum.number += more.target;
  if (more.mask != 0) sum.parts[1] = more;
  hold(to, sum, stands_alone);
}

std::optional<std::uint64_t> Walk::finish(unsigned reg, Operand low) {
  if (!value(reg)) return std::nullopt;
  const Value& high = values_[state_.registers.at(reg)];
  low.target += high.number;
  if (code.program.word_size == 4) low.target &= UINT32_MAX;
  for (const Operand& part : high.parts) add({part.offset, low.use, part.mask, low.target});
  add(low);
  return low.target;
}

std::optional<std::uint64_t> Walk::value(unsigned reg) const {
  const std::uint32_t index = state_.registers.at(reg);
  return index != 0 ? std::optional(values_[index].number) : std::nullopt;
}

std::uint32_t Walk::spill_place(std::uint64_t place, bool from_stack_pointer) const {
  constexpr std::uint32_t far_away = 0x4000'0000;
  return place + (from_stack_pointer ? state_.stack_pointer : far_away);
}

void Walk::spill(unsigned reg, std::uint64_t place, bool from_stack_pointer) {
  const Spill stored{spill_place(place, from_stack_pointer), state_.registers.at(reg)};
  auto* slot = std::ranges::find(state_.spills, stored.place, &Spill::place);
  if (slot == state_.spills.end() && stored.value != 0) slot = std::ranges::find(state_.spills, 0, &Spill::value);
  if (slot != state_.spills.end()) *slot = stored;
}

void Walk::reload(unsigned reg, std::uint64_t place, bool from_stack_pointer) {
  const auto* slot = std::ranges::find(state_.spills, spill_place(place, from_stack_pointer), &Spill::place);
  state_.registers.at(reg) = slot != state_.spills.end() ? slot->value : 0;
}

}  // namespace diffcause
