#include "support/sandbox.h"

namespace diffcause {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Pyc : public Sandbox {
 public:
  Pyc() {
    write("make.py", R"(
import importlib.util, marshal, struct
SOURCE = '''
LIMIT = 4096
def allowed(n):
    try:
        return [i for i in range(n) if i in {'x', 'y'}] or 1.5
    except ValueError:
        return 'too many'
'''
def make(name, source=SOURCE, mtime=0, edit=lambda data: data, change=lambda code: code, magic=None):
    body = edit(marshal.dumps(change(compile(source, 'm.py', 'exec'))))
    header = (magic or importlib.util.MAGIC_NUMBER) + struct.pack('<III', 0, mtime, len(source))
    open(name, 'wb').write(header + body)
)");
  }
  void python(const std::string& script) const { sh("python3 -B - <<'END'\nfrom make import *\n" + script + "\nEND"); }
};

TEST_F(Pyc, TellsATimeFromAConstant) {
  python("make('a'); make('b', mtime=60); make('c', SOURCE.replace('4096', '9096'), mtime=60)");
  EXPECT_EQ(verdict("a b"), "noise-only: timestamp");
  EXPECT_EQ(verdict("a c"), "real-change: code timestamp");
  EXPECT_THAT(report("a c"), AllOf(HasSubstr("-  LOAD_CONST 4096"), HasSubstr("+  LOAD_CONST 9096")));
  expect_no_byte_hides("a", "b", 30);
}

TEST_F(Pyc, AStringIsNotCode) {
  python("make('a'); make('b', SOURCE.replace('too many', 'too much'))");
  EXPECT_EQ(verdict("a b"), "real-change: content");
  EXPECT_THAT(report("a b"), AllOf(HasSubstr("allowed"), HasSubstr("+too much")));
}

TEST_F(Pyc, SpellingAndOrderOfSetsAreNoise) {
  python(R"(
import re
def store(first, second):
    items = b'>\2\0\0\0' + b'i' + struct.pack('<i', first) + b'i' + struct.pack('<i', second)
    return lambda data: data.replace(b's\4\0\0\0mark', items)
unshared = lambda data: marshal.dumps(marshal.loads(data), 2)
make('a'); make('b', edit=unshared)
for name, order in ('c', (1, 2)), ('d', (2, 1)), ('e', (3, 1)):
    make(name, "x = b'mark'", edit=lambda data: store(*order)(unshared(data))))");
  EXPECT_EQ(verdict("c d"), "noise-only: content-order");
  EXPECT_EQ(verdict("c e"), "real-change: code");
  EXPECT_EQ(verdict("a b"), "noise-only: serialization");
}

TEST_F(Pyc, UnusedConstantsAndUnknownVersionsStillShow) {
  python(R"(
make('a'); make('b', mtime=60, change=lambda code: code.replace(co_consts=code.co_consts + (777,)))
future = struct.pack('<H', 4400) + b'\r\n'
make('c', magic=future); make('d', SOURCE.replace('4096', '9096'), magic=future))");
  EXPECT_THAT(report("a b"), HasSubstr("+constant: 777"));
  EXPECT_THAT(report("c d"), HasSubstr("+constant: 9096"));
}

TEST_F(Pyc, InstructionsAreThoseOfDis) {
  python(R"(
import argparse, dis, inspect, textwrap
source = textwrap.dedent(inspect.getsource(argparse.ArgumentParser.parse_known_args))
make('a', ''); make('b', 'pass\n' + source)
code = next(c for c in compile(source, '', 'exec').co_consts if inspect.iscode(c))
open('expected', 'w').write(''.join(i.opname + '\n' for i in dis.get_instructions(code) if i.opname != 'EXTENDED_ARG')))");
  write("report", report("a b"));
  EXPECT_EQ(sh(R"(sed -n '/── parse_known_args/,$ s/.*+  \([A-Z_]\+\).*/\1/p' report)"), read("expected"));
}

class JavaClass : public Sandbox {
 public:
  JavaClass() {
    write("A.java", R"(
import java.util.function.IntSupplier;
@Deprecated(since = "one") public record A(long size) {
  static int first(int n) { return n + 100000; }
  static String second(int n) {
    IntSupplier twice = () -> 2 * n;
    try {
      switch (twice.getAsInt()) { case 1: case 2: case 3: return "few"; default: return "many " + n; }
    } catch (RuntimeException error) { return null; }
  }
})");
  }
  static constexpr std::string_view javac = "javac -J-XX:TieredStopAtLevel=1 -J-Xshare:auto";
};

TEST_F(JavaClass, ResolvesTheConstantPool) {
  sh(std::string(javac) + R"( -g A.java && mv A.class a
python3 - <<'END'
import struct
a = open('a', 'rb').read()
def save(name, data): open(name, 'wb').write(data)
save('number', a.replace(struct.pack('>i', 100000), struct.pack('>i', 100001)))
save('string', a.replace(b'\0\3few', b'\0\4some'))
save('version', a[:7] + bytes([a[7] + 1]) + a[8:])
# Two texts change places in the pool, and so do the two references to them.
entries, at = [None], 10
while len(entries) < struct.unpack('>H', a[8:10])[0]:
    size = 3 + struct.unpack('>H', a[at + 1:at + 3])[0] if a[at] == 1 else {7: 3, 8: 3, 15: 4, 16: 3}.get(a[at], 5)
    entries.append(a[at:at + size]); at += size
def pack(all): return a[:8] + struct.pack('>H', len(all)) + b''.join(all[1:]) + a[at:]
save('unused', pack(entries + [b'\1\0\6hidden']))
i, j = entries.index(b'\1\0\3few'), entries.index(b'\1\0\6many \1')
k, l = (entries.index(struct.pack('>BH', 8, n)) for n in (i, j))
entries[i], entries[j], entries[k], entries[l] = entries[j], entries[i], entries[l], entries[k]
save('renumbered', pack(entries))
END)");
  EXPECT_EQ(verdict("a number"), "real-change: code");
  EXPECT_THAT(report("a number"),
              AllOf(HasSubstr("first (I)I"), HasSubstr("+  ldc int 100001"), Not(HasSubstr("second"))));
  EXPECT_EQ(verdict("a string"), "real-change: content");
  EXPECT_EQ(verdict("a renumbered"), "noise-only: serialization");
  EXPECT_THAT(report("a unused"), HasSubstr("+unused constant 'hidden'"));
  EXPECT_THAT(report("a version"), HasSubstr("+class file version"));
  expect_no_byte_hides("a", "version", 30);
}

TEST_F(JavaClass, AttributesOfScalaAreResolved) {
  sh(R"(python3 - <<'END'
import struct
def save(name, texts, flags):
    def n(text): return 2 + texts.index(text)
    def attribute(name, body): return struct.pack('>HI', n(name), len(body)) + body
    pool = struct.pack('>BH', 7, n('A')) + b''.join(struct.pack('>BH', 1, len(t)) + t.encode() for t in texts)
    inline = struct.pack('>BBHHHHHB', 1, 4, n('run'), n('()V'), 1, n('run'), n('()V'), flags)
    open(name, 'wb').write(struct.pack('>IHHH', 0xcafebabe, 0, 52, len(texts) + 2) + pool + struct.pack('>7H', 1, 1, 0, 0, 0, 0, 2)
                           + attribute('ScalaSig', bytes([5, 2, 0])) + attribute('ScalaInlineInfo', inline))
texts = ['A', 'run', '()V', 'ScalaSig', 'ScalaInlineInfo']
save('a', texts, 0); save('renumbered', texts[::-1], 0); save('final', texts, 1)
END)");
  EXPECT_EQ(verdict("a renumbered"), "noise-only: serialization");
  EXPECT_THAT(verdict("a final"), testing::StartsWith("real-change"));
}

TEST_F(JavaClass, DebugAttributesLeaveTheBytecodeEqual) {
  sh(std::string(javac) + " -g -d a A.java && " + std::string(javac) + " -g:none -d b A.java");
  EXPECT_THAT(report("a/A.class b/A.class"), AllOf(HasSubstr("+all of LocalVariableTable: absent"),
                                                   Not(HasSubstr("bytecode")), Not(HasSubstr("strings"))));
}

}  // namespace
}  // namespace diffcause
