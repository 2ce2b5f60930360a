extern "C" int imported(int);

namespace sample {
enum class Colour { red, green = SIDE };

template <typename T>
struct Box {
  T items[2];
  unsigned bits : 3;
  __attribute__((noinline)) virtual int open(const Box<T>&, Colour colour) {
    return SIDE == 1 ? imported(bits) : imported(bits) * imported(static_cast<int>(colour));
  }
};
}  // namespace sample

extern "C" int start(int n) {
  static sample::Box<const char*> box;
  try {
    return box.open(box, sample::Colour::green) + imported(n);
  } catch (int error) {
    return error;
  }
}

#ifdef _WIN32
extern "C" {
int __CxxFrameHandler3() { return 1; }
extern char __guard_fids_table[], __guard_fids_count[], __guard_flags[];
extern const struct {
  int size;
  void *others[15], *table, *count, *flags;
} _load_config_used = {19 * sizeof(void*), {}, __guard_fids_table, __guard_fids_count, __guard_flags};
}
#endif
