int puts(const char*), imported(int);
#define LOCAL static __attribute__((noinline))
static int counter;
const char* greeting = SIDE == 1 ? "hello" : "hello, and words that move the rest";

LOCAL int patched(int x) { return SIDE == 1 ? imported(x) + 1 : imported(x) * imported(x + 1); }
LOCAL int counts(int x) { return counter += puts("counted") + x; }
int (*table[])(int) = {patched, counts};

int start(int x, int y) {
  switch (x) {
    case 0: return imported(y) + 11;
    case 1: return puts(greeting) - y;
    case 2: return patched(y) ^ 5;
    case 3: return counts(y) | 64;
    case 4: return table[y](x) + 3;
    case 5: return counter;
    default: return 0;
  }
}
