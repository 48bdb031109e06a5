#include "campaign/aim.h"

#include <algorithm>

#include "ir/compile_traits.h"
#include "ir/phrases.h"

namespace viewfuzz {
namespace {

// A marker that more fresh programs than this pass needs no aim.
constexpr double kMostShareOfRare = 0.5;

constexpr double kWorthOfComingNear = 0.3;
constexpr double kWorthOfReaching = 1;
constexpr double kWorthOfDiffering = 2;

constexpr std::int64_t kFirstComparisons = 12;
constexpr double kComparedShare = 0.3;

Feature feature_named(const std::string& name) {
  return static_cast<Feature>(stable_hash(name) >> static_cast<unsigned>(kFeatureHashBits));
}

std::string_view without_underscores(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  return name.substr(0, name.find_last_not_of('_') + 1);
}

bool is_part_of(std::string whole, std::string_view name) {
  std::ranges::replace_if(
      whole, [](char c) { return c == '.' || c == '/'; }, '_');
  return cat('_', whole, '_').find(cat('_', without_underscores(name), '_')) != std::string::npos;
}

bool is_dynamos_file(const std::string& file) { return file.starts_with("_dynamo/"); }

bool is_tracing_file(const std::string& file) {
  // aot_eager has a partitioner of its own.
  return (is_dynamos_file(file) || file.starts_with("_functorch/")) &&
         file.find("partitioners") == std::string::npos;
}

}  // namespace

Aim::Aim(const Change& change, const Markers& at_start)
    : change_(change), places_(change.markers), fresh_passes_(change.markers) {
  for (const ChangedLine& line : change.lines) {
    places_.at(line.marker) = line.at_import ? Place::at_import : Place::line;
    if (!line.at_import) unreached_.insert(line.marker);
    acts_at_start_ |= line.at_import || std::ranges::binary_search(at_start, line.marker);
  }
}

bool Aim::is_worth_it(const Change& change) {
  return !change.files.empty() && change.lines.size() <= kMostLinesToAimAt;
}

bool Aim::mentions(std::string_view name) const {
  return change_.words.contains(std::string(without_underscores(name))) || names_a_file(name);
}

bool Aim::names_a_file(std::string_view name) const {
  return std::ranges::any_of(change_.files,
                             [&](const std::string& file) { return is_part_of(file, name); });
}

bool Aim::is_named_by_a_function(std::string_view name) const {
  return std::ranges::any_of(
      change_.lines, [&](const ChangedLine& line) { return is_part_of(line.function, name); });
}

bool Aim::is_in_tracing() const { return std::ranges::all_of(change_.files, is_tracing_file); }

bool Aim::touches_launching() const {
  return std::ranges::any_of(change_.files, [](const std::string& file) {
    return (file.starts_with("_inductor/runtime/") && !file.ends_with("triton_helpers.py")) ||
           file == "_inductor/async_compile.py";
  });
}

bool Aim::is_in_dynamo() const { return std::ranges::all_of(change_.files, is_dynamos_file); }

bool Aim::touches_dynamo() const { return std::ranges::any_of(change_.files, is_dynamos_file); }

bool Aim::is_about_guards() const {
  const auto names_guards = [](const std::string& text) {
    return text.find("guard") != std::string::npos;
  };
  return !is_after_tracing() && (std::ranges::any_of(change_.files, names_guards) ||
                                 std::ranges::any_of(change_.words, names_guards));
}

bool Aim::is_after_tracing() const {
  return std::ranges::all_of(change_.files, [](const std::string& file) {
    return file.starts_with("_inductor/") || file.starts_with("_decomp/");
  });
}

bool Aim::is_rare(Marker marker) const {
  return static_cast<double>(fresh_passes_.at(marker)) <=
         kMostShareOfRare * static_cast<double>(fresh_);
}

bool Aim::wants_comparison(Random& random, const Program& program, const Markers& markers) const {
  bool reaches = acts_at_start_ || change_.lines.empty();
  for (const Marker marker : markers) {
    if (places_.at(marker) != Place::line) continue;
    reaches = true;
    // Python gets no more data for differing, so while a line is rare, reaching it says enough.
    if (is_rare(marker) && has_python(program)) return false;
    // Where a rare line has nearly always made a difference, or never, asking tells little.
    if (is_rare(marker) && differing_ * 10 > compared_ && differing_ * 10 < compared_ * 9)
      return true;
  }
  const bool always_differs = differing_ * 10 >= compared_ * 9;
  return reaches && (compared_ < kFirstComparisons ||
                     random.chance(always_differs ? kComparedShare / 3 : kComparedShare));
}

Aim::Progress Aim::learn(const Program& program, const Markers& markers,
                         std::optional<bool> differs, bool is_fresh) {
  fresh_ += is_fresh ? 1 : 0;
  compared_ += differs ? 1 : 0;
  differing_ += differs.value_or(false) ? 1 : 0;
  for (const Marker marker : markers) {
    fresh_passes_.at(marker) += is_fresh ? 1 : 0;
    unreached_.erase(marker);
  }
  Progress progress;
  std::vector<std::string> steps;
  for (const Marker marker : markers) {
    progress.reaches |= places_[marker] == Place::line;
    if (!is_rare(marker) || places_[marker] == Place::at_import) continue;
    if (places_[marker] == Place::line) {
      progress.reaches_rare_line = true;
      progress.worth = kWorthOfReaching;
      steps.push_back(cat("reaches ", marker));
    } else if (!unreached_.empty()) {
      progress.worth = std::max(progress.worth, kWorthOfComingNear);
      progress.features.push_back(feature_named(cat("near ", marker)));
    }
  }
  if (differs.value_or(false)) {
    progress.worth += kWorthOfDiffering;
    steps.emplace_back("differs");
  }
  // The same line may go wrong for one dtype or one compile option alone.
  Traits variants = compile_traits_of(program);
  for (const Input& input : program.calls.front().inputs) {
    variants.insert(cat(name_of(input.layout.dtype), ' ', input.layout.shape.size()));
  }
  for (const std::string& step : steps) {
    progress.features.push_back(feature_named(step));
    for (const std::string& variant : variants)
      progress.features.push_back(feature_named(cat(step, ' ', variant)));
  }
  return progress;
}

}  // namespace viewfuzz
