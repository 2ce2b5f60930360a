#include "support/sandbox.h"

namespace diffcause {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Executable : public Sandbox {
 public:
  Executable() { write("m.c", "const char* name = \"first\";\nint start(void) { return N + *name; }\n"); }

  void windows(const std::string& name, const std::string& cpu, int number, const std::string& flags) const {
    sh("clang-19 --target=" + cpu + "-windows-msvc -c m.c -o m.obj -DN=" + std::to_string(number) +
       " && lld-link-19 m.obj /dll /noentry /export:start /release /out:m.dll " + flags + " && mv m.dll " + name);
  }
  void apple(const std::string& name, const std::string& cpu, int number) const {
    sh("clang-19 --target=" + cpu + "-apple-macos11 -c m.c -DN=" + std::to_string(number) +
       " && ld64.lld-19 m.o -arch " + cpu + " -platform_version macos 11 11 -e _start -o m && mv m " + name);
  }
};

TEST_F(Executable, LinkTimeOfPeIsNoiseAndTheChecksumFollows) {
  for (const char* cpu : {"i686", "x86_64"}) {
    windows("a", cpu, 1, "/timestamp:1700000000 /debug /pdbaltpath:m.pdb");
    windows("b", cpu, 1, "/timestamp:1700000090 /debug /pdbaltpath:m.pdb");
    EXPECT_EQ(verdict("a b"), "noise-only: timestamp");
    EXPECT_THAT(report("a b"), AllOf(HasSubstr("+time stamp: 2023-11-14 22:14:50"), HasSubstr("+checksum"),
                                     HasSubstr("+debug directory time stamp")));
  }
  expect_no_byte_hides("a", "b", 30);
}

TEST_F(Executable, WrongChecksumOfPeIsContent) {
  windows("a", "x86_64", 1, "/timestamp:1");
  std::string bytes = read("a");
  bytes.at(bytes.find("PE") + 24 + 64) ^= 1;
  write("b", bytes);
  EXPECT_EQ(verdict("a b"), "real-change: content");
}

TEST_F(Executable, ReproduciblePeHasAHashInPlaceOfATime) {
  windows("a", "x86_64", 1, "/Brepro");
  windows("b", "x86_64", 2, "/Brepro");
  EXPECT_EQ(verdict("a b"), "real-change: code");
}

TEST_F(Executable, PeShowsImportsExportsAndSymbols) {
  windows("a", "x86_64", 1, "/timestamp:1 /debug:symtab");
  write("k.def", "LIBRARY k.dll\nEXPORTS\nlaunch\n");
  sh("llvm-dlltool-19 -m i386:x86-64 -d k.def -l k.lib && echo 'void with_a_long_name(void) {}' >> m.c");
  windows("b", "x86_64", 1, "/timestamp:1 /debug:symtab k.lib /include:launch /export:name,DATA");
  EXPECT_THAT(report("a b"), AllOf(HasSubstr("+k.dll: launch"), HasSubstr("+#1 name"),
                                   HasSubstr("with_a_long_name, type 0x20, class 2")));
}

TEST_F(Executable, DataAfterAnAuthenticodeSignatureIsContent) {
  windows("plain", "x86_64", 1, "/timestamp:1");
  sh(R"(python3 - <<'END'
import struct
for name, key, extra in ('a', b'1', b''), ('b', b'2', b''), ('c', b'1', b'smuggled'):
    image = bytearray(open('plain', 'rb').read())
    optional = image.index(b'PE\0\0') + 24
    blob = b'\x30\x82\x01\x04' + key * 0x104 + extra
    struct.pack_into('<I', image, optional + 64, 0)
    struct.pack_into('<II', image, optional + 144, len(image), 8 + len(blob))
    open(name, 'wb').write(image + struct.pack('<IHH', 8 + len(blob), 0x200, 2) + blob)
END)");
  EXPECT_EQ(verdict("a b"), "noise-only: signature");
  EXPECT_EQ(verdict("plain a"), "unproven: signature");
  EXPECT_EQ(verdict("a c"), "real-change: content signature");
}

TEST_F(Executable, PeResourcesAreListed) {
  sh(R"(echo '7 RCDATA { "one" }' > a.rc && echo '7 RCDATA { "three" }' > b.rc
        llvm-rc-19 -no-preprocess a.rc && llvm-rc-19 -no-preprocess b.rc)");
  windows("a", "x86_64", 1, "/timestamp:1 a.res");
  windows("b", "x86_64", 1, "/timestamp:1 b.res");
  EXPECT_THAT(report("a b"), AllOf(HasSubstr("+size of resource /10/7/1033: 5"), HasSubstr("section .rsrc")));
  EXPECT_EQ(verdict("a b"), "real-change: content");
}

TEST_F(Executable, SectionsOfAKernelImageAreMembers) {
  windows("stub", "x86_64", 1, "/timestamp:1");
  sh(R"(for side in quiet debug; do
          echo $side > line && llvm-objcopy-19 --add-section .cmdline=line --set-section-flags .cmdline=data,readonly stub $side
        done)");
  EXPECT_THAT(report("quiet debug"), AllOf(HasSubstr("── .cmdline"), HasSubstr("+debug")));
}

TEST_F(Executable, MachOPageHashesAreRecomputed) {
  apple("a", "arm64", 1);
  apple("c", "arm64", 2);
  EXPECT_EQ(verdict("a c"), "real-change: code");
  sh(R"(python3 - <<'END'
import hashlib
a = open('a', 'rb').read()
at = a.index(b'\x1b\0\0\0\x18\0\0\0') + 8
stale = a[:at] + bytes(range(16)) + a[at + 16:]
open('stale', 'wb').write(stale)
open('b', 'wb').write(stale.replace(hashlib.sha256(a[:4096]).digest(), hashlib.sha256(stale[:4096]).digest()))
END)");
  EXPECT_EQ(verdict("a b"), "noise-only: debug-info-only");
  EXPECT_EQ(verdict("a stale"), "real-change: content");
  expect_no_byte_hides("a", "b", 30);
}

TEST_F(Executable, UniversalMachOIsComparedByArchitecture) {
  apple("arm", "arm64", 1);
  apple("one", "x86_64", 1);
  apple("two", "x86_64", 2);
  sh("llvm-lipo-19 -create arm one -output a && llvm-lipo-19 -create arm two -output b");
  EXPECT_EQ(verdict("a b"), "real-change: code");
  EXPECT_THAT(report("a b"), AllOf(HasSubstr("x86_64"), HasSubstr("── _start"), Not(HasSubstr("arm64"))));
}

TEST_F(Executable, TablesOfHandlersAndGuardsOnlyMove) {
  write("e.cpp", R"(
    extern "C" {
    __attribute__((noinline)) int patched(volatile int* p) { return PATCH; }
    int (*volatile launch)(volatile int*) = patched;
    int start(int n) { try { return launch(&n); } catch (int e) { return e; } }
    #ifdef _WIN32
    int __CxxFrameHandler3() { return 1; }
    void* __guard_dispatch_icall_fptr;
    extern char __guard_fids_table[], __guard_fids_count[], __guard_flags[];
    extern const struct { int size; void *others[15], *table, *count, *flags; } _load_config_used = {
        152, {}, __guard_fids_table, __guard_fids_count, __guard_flags};
    #endif
    })");
  sh(R"(for side in 'a p[0]' 'b p[0]*p[1]*p[2]*p[3]*p[4]*p[5]*p[6]*p[7]*p[8]'; do
          compile() { clang-19 -O1 -fno-rtti -c e.cpp -o e.o "-DPATCH=${side#* }" "$@"; }
          compile --target=x86_64-windows-msvc -Xclang -cfguard
          lld-link-19 e.o /dll /noentry /export:start /force:unresolved /guard:cf /timestamp:1 /out:e.dll 2>&1
          mv e.dll "${side% *}.dll"
          compile --target=arm64-apple-macos13
          ld64.lld-19 e.o -arch arm64 -platform_version macos 13 13 -dylib -undefined dynamic_lookup -o e
          mv e "${side% *}.dylib"
        done)");
  EXPECT_EQ(verdict("a.dll b.dll"), "real-change: code") << report("a.dll b.dll");
  EXPECT_EQ(verdict("a.dylib b.dylib"), "real-change: code") << report("a.dylib b.dylib");
}

/// The parameter is the target, and for Apple's the way in which the loader is told of fixups.
class Linked : public Sandbox, public testing::WithParamInterface<std::string> {
 public:
  Linked() {
    write("p.c", R"(
      #define APART __attribute__((noinline))
      int launch(const char*);
      APART int first(int n) { return launch(TEXT) + n; }
      APART int second(int n) { return launch("the second string") * n; }
      APART int patched(int n) { return PATCH + 1; }
      APART int last(int n) { return launch("the last string") - second(n); }
      int (*table[])(int) = {first, second, last};
      const char* greeting = "a string that data points to";
      int start(int n) { return table[n](n) + patched(n) + launch(greeting); })");
    write("k.def", "LIBRARY k.dll\nEXPORTS\nlaunch\n");
  }

  void link(const std::string& name, const std::string& patch, const std::string& text = "some text") const {
    const std::string cpu = GetParam().substr(0, GetParam().find('_', 4));
    const std::string compile =
        "clang-19 -O1 -funwind-tables -c p.c -DPATCH='" + patch + "' -DTEXT='\"" + text + "\"' --target=" + cpu;
    if (GetParam().ends_with("windows")) {
      sh(compile + "-windows-msvc -o p.obj && llvm-dlltool-19 -d k.def -l k.lib -m " +
         (cpu == "i686"    ? "i386"
          : cpu == "arm64" ? cpu
                           : "i386:x86-64") +
         " && lld-link-19 p.obj k.lib /dll /noentry /export:start /export:last /debug:symtab /timestamp:1 /out:p.dll "
         "&& mv p.dll " +
         name);
    } else {
      sh(compile +
         "-apple-macos13 && ld64.lld-19 p.o -platform_version macos 13 13 -e _start -undefined dynamic_lookup -o p "
         "-arch " +
         cpu + (GetParam().ends_with("chains") ? " -fixup_chains" : " -no_fixup_chains") + " && mv p " + name);
    }
  }

  /// The names of the changed functions, without the underscore that some systems put before them.
  [[nodiscard]] std::string changed_functions(const std::string& pair) const {
    return sh("(diffcause --explain-json - " + pair + R"sh( || true) | python3 -c "
import json, sys
print(*(f['name'].lstrip('_') for f in json.load(sys.stdin)['functions']), end='')")sh");
  }
};

TEST_P(Linked, OnlyWhatChangedIsReported) {
  link("a", "first(n)");
  link("grown", "first(n) * first(n + 7) * launch(0) / n");
  link("retargeted", "second(n)");
  link("longer", "first(n)", "some text that has become a good deal longer");
  for (const std::string other : {"grown", "retargeted"}) {
    EXPECT_EQ(verdict("a " + other), "real-change: code") << report("a " + other);
    EXPECT_EQ(changed_functions("a " + other), "patched");
  }
  EXPECT_EQ(changed_functions("a longer"), "");
  EXPECT_THAT(report("a longer"), AllOf(HasSubstr("some text that has become"),
                                        Not(testing::ContainsRegex("── (data|pointers|unwind|symbols|other)"))));
  expect_no_byte_hides("a", "grown", 20);
}

INSTANTIATE_TEST_SUITE_P(Executable, Linked,
                         testing::Values("i686_windows", "x86_64_windows", "arm64_windows", "x86_64_opcodes",
                                         "arm64_opcodes", "arm64_chains"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace diffcause
