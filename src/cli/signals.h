#pragma once

namespace diffcause {

/// Makes an interrupt, or an input that shrinks under its mapping, end the program with status 2. A closed pipe and a
/// limit on the size of files become errors of the write.
void handle_signals();

}  // namespace diffcause
