#pragma once

#include "io/bytes.h"
#include "io/deadline.h"
#include "model/difference.h"

namespace diffcause {

/// Gives the node of two differing files its images, or its map of changes, if their format calls for either.
void illustrate(const Bytes& left, const Bytes& right, const Deadline& deadline, Difference& node);

}  // namespace diffcause
