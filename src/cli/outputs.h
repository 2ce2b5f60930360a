#pragma once

#include <functional>

#include "cli/options.h"
#include "model/difference.h"

namespace diffcause {

/// One line on standard error.
void complain(std::string_view program, std::string_view problem);

/// Does nothing without a path.
void write_to(const std::optional<std::string>& path, const std::function<void(Output&)>& write);

/// Throws if an output could not be written, or is one of the inputs. It creates nothing.
void check_outputs(const Options& options);

/// The text report; nothing for equal inputs.
void write_text(const Difference& root, const Options& options, Output& out);

/// Writes each output that `options` name, or else the text report and the explanation to standard output.
/// The caller has printed the report if `prints_report_at_once`.
/// For equal inputs only an explanation that was asked for is written, unless `output_empty` is set.
void write_outputs(const Difference& root, const Explanation& explanation, const Options& options);

}  // namespace diffcause
