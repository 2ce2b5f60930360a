#pragma once

namespace diffcause {

/// What a value means, as far as its format can tell. The explanation is worked out from these.
/// They run from grave to harmless: where two sides disagree about a value, the earlier kind holds.
enum class Kind {
  code,     ///< instructions or bytecode
  content,  ///< anything else that matters, and whatever is in doubt
  text,     ///< a string or line, in which rules may recognise a cause; content otherwise

  encoding,           ///< the name of the encoding of a text
  presence,           ///< a member exists
  member_name,        ///< the name of a member that was paired with one named otherwise
  significant_order,  ///< the order of things whose order has a meaning
  privileged_owner,   ///< the owner of a setuid or setgid file
  mode,               ///< st_mode in octal, with the type bits

  toolchain,    ///< a recorded compiler or tool version
  build_flags,  ///< recorded options, or what only an option such as -g adds
  debug_info,   ///< describes the code to a debugger, and does not run

  build_time,
  build_path,
  build_host,
  random,
  member_time,
  owner,
  member_order,
  content_order,  ///< the order of things whose order has no meaning
  path_list,      ///< lines that name members, in an order that has no meaning
  signature,
  compression,
  serialization,  ///< another spelling of the same meaning: dialect, padding, spare fields, inode numbers

  build_id,
  debug_link,
  digest,    ///< in hexadecimal, or a length in decimal, of some member; not yet checked
  checksum,  ///< recomputed by the format and found correct; a wrong one is `content`
  size,      ///< of something that is itself compared
  offset,    ///< of something that is itself compared
  echo,      ///< repeats what other nodes account for
};

}  // namespace diffcause
