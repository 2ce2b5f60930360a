#pragma once

#include <span>
#include <string_view>

#include "compare/code/binary.h"

namespace diffcause {

/// Finds its instructions and references. An open-ended function loses the padding at its end, which may be all of it.
void scan_function(const Binary& binary, Function& function);

/// Whether scan_piece can stand in for scan_function. Elsewhere, what an instruction refers to depends on those before
/// it.
bool can_scan_pieces(const Program& program);
/// Takes over what a scan of `whole` has found in `piece`, which is cut from it between instructions.
/// `starts` are those of the whole.
void scan_piece(const Program& program, const Function& whole, std::span<const std::uint32_t> starts, Function& piece);

bool is_padding(const Program& program, std::string_view instruction);

}  // namespace diffcause
