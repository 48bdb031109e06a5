#include "repro/parts.h"

#include <algorithm>
#include <map>
#include <stdexcept>

namespace viewfuzz {
namespace {

const std::vector<Part>& part_table() {
  static const std::vector<Part> table = runtime_parts();
  return table;
}

std::string render_imports(const std::set<PythonImport>& imports) {
  std::string text;
  std::map<std::string, std::vector<std::string>> names;
  for (const auto& [module, name] : imports) {
    if (name.empty()) {
      text += cat("import ", module, '\n');
    } else {
      names[module].push_back(name);
    }
  }
  for (const auto& [module, list] : names) {
    const std::string line = cat("from ", module, " import ", join(list, ", "), '\n');
    text.insert(module == "__future__" ? 0 : text.size(), line);
  }
  return text;
}

}  // namespace

void Snippet::append(const Snippet& other) {
  text += other.text;
  parts.insert(other.parts.begin(), other.parts.end());
  modules.insert(other.modules.begin(), other.modules.end());
}

bool is_runtime_part(const std::string& name) {
  return std::ranges::count(part_table(), name, &Part::name) > 0;
}

Dependencies dependencies_of(const Snippet& code) {
  const std::vector<Part>& table = part_table();
  std::set<std::string> needed;
  for (std::vector<std::string> waiting(code.parts.begin(), code.parts.end()); !waiting.empty();) {
    const auto part = std::ranges::find(table, waiting.back(), &Part::name);
    if (part == table.end()) throw std::logic_error("src/runtime has no part " + waiting.back());
    waiting.pop_back();
    if (needed.insert(part->name).second)
      waiting.insert(waiting.end(), part->needs.begin(), part->needs.end());
  }

  std::set<PythonImport> imports;
  for (const std::string& module : code.modules) imports.insert({module, ""});
  std::string definitions;
  for (const Part& part : table) {
    if (!needed.contains(part.name)) continue;
    imports.insert(part.imports.begin(), part.imports.end());
    definitions += "\n\n" + part.source;
  }
  return {render_imports(imports), definitions};
}

}  // namespace viewfuzz
