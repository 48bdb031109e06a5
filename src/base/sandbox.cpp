#include "base/sandbox.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstddef>
#include <cstring>
#include <future>

#include "base/error.h"
#include "base/process.h"
#include "base/text.h"

namespace viewfuzz {
namespace {

// The first version of Landlock that covers truncation, from Linux 6.2. Older headers lack the
// names.
constexpr int kLeastVersion = 3;
constexpr std::uint64_t kRefer = 1U << 13U;
constexpr std::uint64_t kTruncate = 1U << 14U;

constexpr std::uint64_t kWrite = LANDLOCK_ACCESS_FS_WRITE_FILE | kTruncate;
constexpr std::uint64_t kAnyChange = kWrite | kRefer | LANDLOCK_ACCESS_FS_REMOVE_DIR |
                                     LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_CHAR |
                                     LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG |
                                     LANDLOCK_ACCESS_FS_MAKE_SOCK | LANDLOCK_ACCESS_FS_MAKE_FIFO |
                                     LANDLOCK_ACCESS_FS_MAKE_BLOCK | LANDLOCK_ACCESS_FS_MAKE_SYM;

int require(std::int64_t result, std::string_view what) {
  if (result < 0)
    throw UserError(cat("cannot set up the sandbox: ", what, ": ", std::strerror(errno)));
  return static_cast<int>(result);
}

void restrict_contents(const std::filesystem::path& scratch) {
  const landlock_ruleset_attr handled{.handled_access_fs = kAnyChange};
  const Descriptor rules(
      require(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0), "Landlock"));
  const auto allow = [&](const std::filesystem::path& path, std::uint64_t access) {
    const Descriptor file(open(path.c_str(), O_PATH | O_CLOEXEC));
    if (file.get() < 0) return;
    const landlock_path_beneath_attr rule{access, file.get()};
    require(syscall(SYS_landlock_add_rule, rules.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0),
            path.string());
  };
  allow(scratch, kAnyChange);
  // CUDA opens its devices for writing, and names its threads under /proc.
  allow("/proc", kWrite);
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/dev", ignored)) {
    const std::string name = entry.path().filename();
    if (name == "null" || name == "zero" || name == "dxg" || name.starts_with("nvidia"))
      allow(entry.path(), kWrite);
  }
  require(syscall(SYS_landlock_restrict_self, rules.get(), 0), "Landlock");
}

// Landlock does not cover modes, owners, times and attributes. Linkers and shutil.copy set those,
// so the calls succeed and do nothing.
void freeze_metadata() {
  // The last three are fchmodat2, setxattrat and removexattrat, on every architecture.
  std::vector<std::uint32_t> calls{SYS_fchmod,
                                   SYS_fchmodat,
                                   SYS_fchown,
                                   SYS_fchownat,
                                   SYS_utimensat,
                                   SYS_setxattr,
                                   SYS_lsetxattr,
                                   SYS_fsetxattr,
                                   SYS_removexattr,
                                   SYS_lremovexattr,
                                   SYS_fremovexattr,
                                   452,
                                   463,
                                   466};
#ifdef SYS_chmod
  calls.insert(calls.end(),
               {SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat});
#endif
  std::vector<sock_filter> filter{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const std::uint32_t call : calls) {
    filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
    filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO));
  }
  filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  const sock_fprog program{static_cast<std::uint16_t>(filter.size()), filter.data()};
  require(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), "seccomp");
}

// Sets an environment variable for as long as it lives.
class TemporaryVariable {
 public:
  TemporaryVariable(const char* name, const std::filesystem::path& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value.c_str(), 1);
  }
  TemporaryVariable(const TemporaryVariable&) = delete;
  TemporaryVariable& operator=(const TemporaryVariable&) = delete;
  ~TemporaryVariable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

}  // namespace

std::optional<std::string> why_no_sandbox() {
  if (syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION) >=
      kLeastVersion)
    return std::nullopt;
  return "that needs Landlock, as Linux 6.2 and later have it";
}

void run_in_sandbox(const std::filesystem::path& scratch, const std::function<void()>& task) {
  if (const std::optional<std::string> reason = why_no_sandbox())
    throw UserError("cannot set up the sandbox: " + *reason);
  const TemporaryVariable temporary("TMPDIR", scratch);
  const TemporaryVariable inductor("TORCHINDUCTOR_CACHE_DIR", scratch / "inductor");
  const TemporaryVariable triton("TRITON_CACHE_DIR", scratch / "triton");
  std::async(std::launch::async, [&] {
    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "prctl");
    restrict_contents(scratch);
    freeze_metadata();
    task();
  }).get();
}

}  // namespace viewfuzz
