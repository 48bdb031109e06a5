#include "campaign/libfuzzer.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <thread>
#include <unordered_map>
#include <utility>

#include "base/process.h"
#include "base/text.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv,
                                   int (*test)(const std::uint8_t*, std::size_t));

namespace viewfuzz::libfuzzer {
namespace {

constexpr std::size_t kLongestInput = std::size_t{1} << 18U;

// libFuzzer tells no more than this many counters apart. Each feature gets one to itself.
constexpr std::size_t kCounters = std::size_t{1} << 18U;
[[gnu::used, gnu::section("__libfuzzer_extra_counters")]] alignas(
    64) std::array<std::uint8_t, kCounters> counters;

// It would cross over every other time.
constexpr unsigned kCrossOverOneIn = 3;

struct Exchange {
  std::mutex mutex;
  std::condition_variable changed;
  bool is_fuzzers_turn = true;

  // What the lane asks for: a pick, or else that the input be added.
  const Mutator* mutator = nullptr;
  std::string_view input;
  const Features* features = nullptr;
  std::exception_ptr error;

  std::unordered_map<Feature, std::size_t> places;

  void hand_to(bool fuzzer) {
    std::unique_lock lock(mutex);
    is_fuzzers_turn = fuzzer;
    changed.notify_all();
    changed.wait(lock, [&] { return is_fuzzers_turn != fuzzer; });
  }
};

// Never freed, since libFuzzer's thread waits on it until the process ends.
Exchange* exchange = nullptr;

int test_one(const std::uint8_t* /*data*/, std::size_t /*size*/) {
  // libFuzzer gives up unless its first input has a feature.
  if (exchange->places.empty()) counters[0] = 1;
  if (exchange->features == nullptr) return 0;
  for (const Feature feature : *exchange->features)
    counters.at(exchange->places.try_emplace(feature, (exchange->places.size() + 1) % kCounters)
                    .first->second) = 1;
  return 0;
}

std::string_view as_input(const std::uint8_t* data, std::size_t size) {
  return size > 1 ? std::string_view(reinterpret_cast<const char*>(data), size) : "";
}

// Ends the last call's turn, and serves the next. Returns the size of what is to be run.
std::size_t serve(std::string_view first, std::string_view second, std::uint8_t* out) {
  exchange->features = nullptr;
  exchange->hand_to(false);
  if (exchange->mutator == nullptr) {
    std::copy(exchange->input.begin(), exchange->input.end(), out);
    return exchange->input.size();
  }
  try {
    (*exchange->mutator)(first, second);
  } catch (...) {
    exchange->error = std::current_exception();
  }
  return 1;
}

void run_driver(std::uint64_t seed) {
  std::vector<std::string> words{
      "viewfuzz", cat("-seed=", seed % 0x7fffffff + 1), cat("-max_len=", kLongestInput),
      "-len_control=0", "-mutate_depth=1", "-shrink=1", "-reduce_inputs=0", "-verbosity=0",
      "-timeout=0", "-rss_limit_mb=0", "-detect_leaks=0", "-report_slow_units=1000000",
      // That schedule credits a result to the input that was picked last, and ours come later.
      "-entropic=0"};
  for (const char* signal :
       {"segv", "bus", "abrt", "ill", "fpe", "int", "term", "xfsz", "usr1", "usr2"})
    words.push_back(cat("-handle_", signal, "=0"));
  std::vector<char*> arguments(words.size() + 1);
  std::transform(words.begin(), words.end(), arguments.begin(),
                 [](std::string& word) { return word.data(); });
  int count = static_cast<int>(words.size());
  char** values = arguments.data();
  LLVMFuzzerRunDriver(&count, &values, test_one);
}

}  // namespace

void start(std::uint64_t seed) {
  if (exchange != nullptr) return;
  exchange = new Exchange;
  // No flag keeps it from greeting.
  const Descriptor usual(dup(STDERR_FILENO));
  dup2(Descriptor(open("/dev/null", O_WRONLY | O_CLOEXEC)).get(), STDERR_FILENO);
  std::thread(run_driver, seed).detach();
  std::unique_lock lock(exchange->mutex);
  exchange->changed.wait(lock, [] { return !exchange->is_fuzzers_turn; });
  dup2(usual.get(), STDERR_FILENO);
}

void add(std::string_view input, const Features& features) {
  if (input.empty() || input.size() > kLongestInput) return;
  exchange->mutator = nullptr;
  exchange->input = input;
  exchange->features = &features;
  exchange->hand_to(true);
}

void pick(const Mutator& mutator) {
  exchange->mutator = &mutator;
  exchange->hand_to(true);
  if (exchange->error) std::rethrow_exception(std::exchange(exchange->error, nullptr));
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t /*most*/, unsigned /*seed*/) {
  return serve(as_input(data, size), "", data);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* first, std::size_t first_size,
                                                 const std::uint8_t* second,
                                                 std::size_t second_size, std::uint8_t* out,
                                                 std::size_t /*most*/, unsigned seed) {
  return seed % kCrossOverOneIn != 0
             ? 0
             : serve(as_input(first, first_size), as_input(second, second_size), out);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace viewfuzz::libfuzzer
