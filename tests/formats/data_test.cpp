#include "support/sandbox.h"

namespace diffcause {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Data : public Sandbox {
 protected:
  std::string verdict_on(std::string_view left, std::string_view right) {
    write("a", left);
    write("b", right);
    return verdict("a b");
  }

  void make_keys() {
    sh("for k in 1 2; do openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout k$k -out c$k "
       "-subj /CN=key$k -days $k 2>/dev/null; done");
  }
};

TEST_F(Data, JsonTellsValuesFromOrderAndSpelling) {
  EXPECT_EQ(verdict_on(R"({"b": 1, "a": [2]})", R"({"a": [2], "b": 1})"), "unproven: content-order");
  EXPECT_THAT(report("a b"), HasSubstr("Ordering differences only"));
  EXPECT_EQ(verdict_on(R"({"a": "é/"})", "{\r\n\t\"a\":\"\\u00e9\\/\"\r\n}"), "noise-only: serialization");
  EXPECT_EQ(verdict_on(R"({"b": 1})", R"({"b": 1, "a": [2, {}]})"), "real-change: content");
  EXPECT_EQ(verdict_on("{\n  \"b\": 1\n}\n", "{\n  \"b\": [\n    1,\n    2\n  ]\n}\n"), "real-change: content");
  EXPECT_EQ(verdict_on("[1.0]", "[1.00]"), "real-change: content");
  EXPECT_EQ(verdict_on("[1, 2]", "[3,  2]"), "real-change: content serialization");
  EXPECT_THAT(verdict_on(R"({"a": 1, "a": 2})", R"({"a": 2, "a": 1})"), HasSubstr("real-change"));
  write("b", "{ \"a\" : [1,\t2 ], \"\\u00E9\": \"\\/\\n\" }\n");
  expect_no_byte_hides("a", "b", 30);
}

TEST_F(Data, DeepOrInvalidDocumentsAreText) {
  const std::string deep = std::string(100000, '[') + std::string(100000, ']');
  EXPECT_EQ(verdict_on(deep, "[" + deep + "]"), "real-change: content");
  EXPECT_EQ(verdict_on("{\"a\": 1,}\n", "{\"a\":  1,}\n"), "real-change: content");
  EXPECT_EQ(verdict_on("<a><b></a>\n", "<a><b ></a>\n"), "real-change: content");
}

TEST_F(Data, XmlTellsValuesFromOrderAndSpelling) {
  EXPECT_EQ(verdict_on(R"(<a x="1" y="2"/>)", R"(<a y="2" x="1"/>)"), "noise-only: content-order");
  EXPECT_THAT(report("a b"), HasSubstr("Ordering differences only"));
  EXPECT_EQ(verdict_on("<a><b x=\"1\"/></a>", "<a>\r\n\t<b x='1'></b>\r\n</a>\r\n"), "noise-only: serialization");
  EXPECT_EQ(verdict_on("<a>\n <b/>\n</a>", "<a>\n <b/>\n <c x=\"1\">t</c>\n</a>"), "real-change: content");
  EXPECT_EQ(verdict_on("<a>t<b/></a>", "<a>t\n<b/></a>"), "real-change: content");
  EXPECT_EQ(verdict_on("<a xml:space='preserve'><b/></a>", "<a xml:space='preserve'>\n<b/></a>"),
            "real-change: content");
  write("secret", "hidden");
  write("b",
        "<?xml version='1.0' encoding='KOI8-R'?>\n<!DOCTYPE a [<!ENTITY e SYSTEM 'secret'>]>\n"
        "<a>\n <!-- c -->\n <b  y='1' x=\"2\" >&e;\xC1<![CDATA[<]]></b >\n <?p i?>\n</a>\n");
  EXPECT_THAT(report("a b"), AllOf(HasSubstr("<b x=\"2\" y=\"1\">&e;а<![CDATA[<]]></b>"), Not(HasSubstr("hidden"))));
  expect_no_byte_hides("a", "b", 30);
}

TEST_F(Data, CertificatesAreContent) {
  make_keys();
  EXPECT_EQ(verdict("c1 c2"), "real-change: content");
  EXPECT_THAT(report("c1 c2"), HasSubstr(sh("openssl x509 -in c2 -noout -enddate | cut -d= -f2")));
  expect_no_byte_hides("c1", "c2", 30);
  sh("for k in 1 2; do openssl x509 -in c$k -outform der -out d$k; openssl crl2pkcs7 -nocrl -certfile c$k -out p$k; "
     "done\n"
     "{ head -1 c1; base64 -w76 d1; tail -1 c1; } > wide");
  EXPECT_EQ(verdict("c1 wide"), "noise-only: serialization");
  EXPECT_EQ(verdict("p1 p2"), "real-change: content");
  EXPECT_THAT(report("d1 d2"), HasSubstr("Subject: CN = key2"));
  expect_no_byte_hides("d1", "d2", 30);
}

TEST_F(Data, SignaturesAreNoiseAndWhatTheySignIsNot) {
  make_keys();
  sh(R"sh(echo 'int x = 1;' | cc -c -xc - -o plain; echo one > t1; echo two > t2
    for k in 1 2; do
      sign="openssl cms -sign -binary -signer c$k -inkey k$k -outform der"
      $sign -nocerts -noattr -in plain -out s$k; $sign -nodetach -in t$k -out e$k
      { cat s$k; printf '0000020000000000%08x' $(stat -c%s s$k) | xxd -r -p; echo '~Module signature appended~'; } > tail$k
      cat plain tail$k > m$k
    done; cat m1 tail2 > twice)sh");
  for (const char* pair : {"s1 s2", "m1 m2", "m1 twice"}) EXPECT_EQ(verdict(pair), "noise-only: signature") << pair;
  EXPECT_EQ(verdict("plain m1"), "unproven: signature");
  sh("sign='openssl cms -sign -binary -signer c1 -inkey k1 -outform der -in t1'; $sign -out own; $sign -certfile c2 "
     "-out more");
  EXPECT_EQ(verdict("own more"), "real-change: content signature");
  // The signer comes last, so an attribute at the end lengthens each structure around it.
  write("add.py", R"(
data, extra = bytearray(open('s1', 'rb').read()), bytes.fromhex('a10e 300c 06022a03 3106 0404') + b'load'
def span(at):
    width = max(data[at + 1] - 128, 0)
    return at + 2 + width, int.from_bytes(data[at + 2:at + 2 + width] or data[at + 1:at + 2], 'big')
def grow(at, depth):
    start, size = span(at)
    last = start
    while sum(span(last)) < start + size: last = sum(span(last))
    body = data[start:last] + grow(last, depth - 1) if depth else data[start:start + size] + extra
    return data[at:at + 1] + b'\x82' + len(body).to_bytes(2, 'big') + body
open('laden', 'wb').write(grow(0, 4)))");
  sh("python3 add.py; openssl cms -verify -noverify -binary -inform der -in laden -content plain -certfile c1");
  EXPECT_EQ(verdict("s1 laden"), "real-change: content signature");
  EXPECT_EQ(verdict("e1 e2"), "real-change: content signature");
  EXPECT_THAT(report("m1 m2"), HasSubstr("+signer: CN=key2"));
  expect_no_byte_hides("s1", "s2", 30);
}

TEST_F(Data, MessageCatalogues) {
  write("a.po",
        "msgid \"\"\nmsgstr \"PO-Revision-Date: 2020-01-01 10:00+0000\\nContent-Type: text/plain; "
        "charset=ISO-8859-1\\n\"\n"
        "msgid \"coffee\"\nmsgstr \"caf\xE9\"\n#, c-format\nmsgid \"%<PRIu64> cups\"\nmsgstr \"%<PRIu64> tasses\"\n");
  sh("msgfmt a.po -o a; sed 's/2020-01-01 10:00/2021-02-03 4:00/' a.po | msgfmt - -o b\n"
     "msgfmt --endianness=big a.po -o big; sed s/caf/th/ a.po | msgfmt - -o c");
  EXPECT_EQ(verdict("a b"), "noise-only: timestamp");
  EXPECT_EQ(verdict("a big"), "noise-only: serialization");
  EXPECT_EQ(verdict("a c"), "real-change: content");
  EXPECT_THAT(report("a c"), AllOf(HasSubstr("-msgstr \"café\""), HasSubstr("%<PRIu64> tasses")));
  expect_no_byte_hides("a", "b", 30);

  // The header's empty key can point at any NUL.
  std::string moved = read("b");
  moved.replace(static_cast<std::uint8_t>(moved[12]) + 4U, 4, std::string("\7\0\0\0", 4));
  write("b", moved);
  EXPECT_EQ(verdict("a b"), "noise-only: serialization timestamp");
}

TEST_F(Data, PngPixelsApartFromTheirCompression) {
  sh(R"(python3 - <<'END'
import struct, zlib
def png(name, year=2020, up=False, adam7=False, dot=0, extra=b''):
    def chunk(kind, data): return struct.pack('>I', len(data)) + kind + data + struct.pack('>I', zlib.crc32(kind + data))
    image = [[(x * y + dot * (x == 9 and y == 21)) % 256 for x in range(64)] for y in range(64)]
    passes = [(0,0,8,8), (4,0,8,8), (0,4,4,8), (2,0,4,4), (0,2,2,4), (1,0,2,2), (0,1,1,2)] if adam7 else [(0,0,1,1)]
    data = b''
    for x, y, dx, dy in passes:
        above = [0] * 64
        for row in (row[x::dx] for row in image[y::dy]):
            data += bytes([2 * up] + [(a - b * up) % 256 for a, b in zip(row, above)])
            above = row
    open(name, 'wb').write(b'\x89PNG\r\n\x1a\n' + chunk(b'IHDR', struct.pack('>IIBBBBB', 64, 64, 8, 0, 0, 0, adam7))
        + chunk(b'tIME', struct.pack('>H5B', year, 1, 2, 3, 4, 5)) + chunk(b'IDAT', zlib.compress(data) + extra) + chunk(b'IEND', b''))
png('a'); png('later', year=2021, up=True); png('laced', adam7=True); png('dot', dot=1); png('extra', extra=b'payload')
END)");
  EXPECT_EQ(verdict("a later"), "noise-only: compression timestamp");
  EXPECT_EQ(verdict("a laced"), "noise-only: compression");
  EXPECT_EQ(verdict("a dot"), "real-change: content");
  EXPECT_EQ(verdict("a extra"), "real-change: content");
  EXPECT_THAT(report("a dot"), AllOf(HasSubstr("+rows 20 to 23"), HasSubstr("+columns 8 to 11")));
  expect_no_byte_hides("a", "later", 30);
}

TEST_F(Data, SqliteRowsAndFreePages) {
  sh(R"sh(sqlite3 a "create table t(x, y); create index i on t(x); insert into t values(1.5, 'it''s')"
    cp a b; sqlite3 b "insert into t values(2, x'00ff')"
    cp a c; sqlite3 c "create table u(x); drop table u")sh");
  EXPECT_EQ(verdict("a b"), "real-change: content");
  EXPECT_THAT(report("a b"),
              AllOf(HasSubstr("VALUES(1.5,'it''s');"), HasSubstr("+INSERT INTO \"t\" VALUES(2,X'00ff');")));
  sh(R"sh(cp a d; sqlite3 d "pragma secure_delete=off; create table u(x); insert into u values(randomblob(9000)); drop table u")sh");
  EXPECT_EQ(verdict("a d"), "real-change: content serialization");
  sh("sqlite3 c vacuum");
  EXPECT_EQ(verdict("a c"), "noise-only: serialization");
  expect_no_byte_hides("a", "b", 30);
}

TEST_F(Data, SphinxInventories) {
  sh(R"(python3 - <<'END'
import zlib
for name, body, level in ('a', b'f py:function', 9), ('b', b'f py:function', 0), ('c', b'g py:function', 9):
    open(name, 'wb').write(b'# Sphinx inventory version 2\n# Project: p\n' + zlib.compress(body + b'\n', level))
END)");
  EXPECT_EQ(verdict("a b"), "noise-only: compression");
  EXPECT_THAT(report("a c"), HasSubstr("+g py:function"));
  expect_no_byte_hides("a", "b", 30);
}

TEST_F(Data, WhatOnlyTravelsWithAnOpenPgpSignatureIsNoNoise) {
  write("add.py", R"(
packet = open('plain', 'rb').read()[2:]
at = 6 + int.from_bytes(packet[4:6], 'big')
size = int.from_bytes(packet[at:at + 2], 'big')
def save(name, body): open(name, 'wb').write(bytes([0x88, len(body)]) + body)
save('unsigned', packet[:at] + (size + 6).to_bytes(2, 'big') + b'\5\x64load' + packet[at + 2:])
save('trailing', packet + b'load'))");
  sh(R"(mkdir -m700 home; export GNUPGHOME=$PWD/home; trap 'gpgconf --kill gpg-agent' EXIT; echo 1 >f; echo 2 >g
    gpg -q --batch --pinentry-mode loopback --passphrase= --quick-gen-key a@example.org ed25519
    gpg -bo plain f; gpg -bo other g; gpg --default-sig-expire 1y -bo expiring f
    python3 add.py; gpg --verify unsigned f)");
  EXPECT_EQ(verdict("plain other"), "noise-only: signature");
  for (const char* pair : {"plain unsigned", "plain trailing", "plain expiring"})
    EXPECT_EQ(verdict(pair), "real-change: content signature") << pair;
}

TEST_F(Data, GitIndexes) {
  sh("git init -q r; cd r; echo 1 > file1; echo 2 > file2; touch -d 2020-01-01 file*; git add .; cp .git/index ../a\n"
     "git update-index --index-version 4; cp .git/index ../v4; touch -d 2021-01-01 file1; git add .\n"
     "git update-index --index-version 2; cp .git/index ../b");
  EXPECT_EQ(verdict("a v4"), "noise-only: serialization");
  EXPECT_EQ(verdict("a b"), "noise-only: archive-mtime");
  expect_no_byte_hides("a", "b", 30);
}

TEST_F(Data, FontconfigCaches) {
  sh(R"(mkdir fonts; echo "<fontconfig><dir>$PWD/fonts</dir><cachedir>$PWD/cache</cachedir></fontconfig>" > conf
    unset SOURCE_DATE_EPOCH
    for year in 2020 2021; do touch -d $year-01-01 fonts; FONTCONFIG_FILE=$PWD/conf fc-cache -f; cp cache/*.cache-* $year; done)");
  EXPECT_EQ(verdict("2020 2021"), "noise-only: timestamp");
  expect_no_byte_hides("2020", "2021", 30);
}

TEST_F(Data, AndroidBootImages) {
  sh("echo kernel > k; for n in 1 2; do echo disk$n > r; abootimg --create $n -k k -r r -c cmdline=tty$n; done");
  EXPECT_THAT(report("1 2"), AllOf(HasSubstr("+command line: tty2"), HasSubstr("initrd.img"), HasSubstr("+disk2")));
  expect_no_byte_hides("1", "2", 30);
}

TEST_F(Data, TextInOtherEncodings) {
  for (const std::string encoding : {"UTF-16", "UTF-32", "ISO-8859-1"}) {
    sh("e=" + encoding + "; echo 'un café' | iconv -f UTF-8 -t $e > a; echo 'un thé' | iconv -f UTF-8 -t $e > b");
    EXPECT_THAT(report("a b"), HasSubstr("un thé\n")) << encoding;
  }
  sh("seq 20000 | tee a > b; echo 'un café' >> a; echo 'un thé' >> b");
  EXPECT_THAT(report("a b"), HasSubstr("+un thé\n"));
}

}  // namespace
}  // namespace diffcause
