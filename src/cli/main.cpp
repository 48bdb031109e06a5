#include <algorithm>
#include <iostream>

#include "base/error.h"
#include "cli/command.h"
#include "cli/config.h"
#include "cli/git_bisect.h"

namespace viewfuzz {
namespace {

std::string overview(const std::vector<CliCommand>& commands) {
  std::string text =
      "viewfuzz finds programs that torch.compile gets wrong.\n\nUsage: viewfuzz COMMAND "
      "[flags]\n\n";
  for (const CliCommand& command : commands) {
    std::string usage = cat("  ", command.name, ' ', command.operands);
    usage.resize(22, ' ');
    text += cat(usage, command.summary, '\n');
  }
  return text +
         "\n`viewfuzz COMMAND --help` lists a command's flags.\n"
         "Exit codes: 0 nothing new; 1 a new finding, or a file diverges; 2 bad usage, input or "
         "environment.\n";
}

int run_command(const CliCommand& command, const std::vector<std::string>& words) {
  const Flags flags = command.all_flags();
  Arguments arguments(words, flags);
  const std::string usage = cat("viewfuzz ", command.name, command.operands.empty() ? "" : " ",
                                command.operands, " [flags]");
  if (arguments.has("help")) {
    std::cout << "Usage: " << usage << "\n\n"
              << command.summary << "\n"
              << command.more << "\n"
              << describe_flags(flags) << "\nExample:\n  " << command.example << '\n';
    return kExitClean;
  }
  const std::vector<std::string>& operands = arguments.operands();
  const std::string& form = command.operands;
  const std::size_t needed =
      form.empty() || form.starts_with('[') ? 0 : 1 + std::count(form.begin(), form.end(), ' ');
  if (operands.size() < needed)
    throw UserError(cat(command.name, " needs ", command.operands, ". Usage: ", usage));
  if (operands.size() > needed && form.find("...") == std::string::npos) {
    throw UserError(cat("unexpected \"", one_line(operands[needed]), "\". Usage: ", usage));
  }
  // A later file wins over an earlier one, and the command line over all.
  const std::vector<std::string> files = arguments.all("config");
  for (auto file = files.rbegin(); file != files.rend(); ++file)
    arguments.add_defaults(read_config(*file, command));
  if (arguments.has("bisect")) require_bisectable(arguments);
  return command.run(arguments);
}

int dispatch(std::vector<std::string> words) {
  if (words.size() == 2 && words[0] == "help") words = {words[1], "--help"};
  const std::vector<CliCommand>& commands = cli_commands();
  if (words.empty()) {
    std::cerr << overview(commands);
    return kExitError;
  }
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    std::cout << overview(commands);
    return kExitClean;
  }
  if (words[0] == "--version") {
    std::cout << "viewfuzz " VIEWFUZZ_VERSION "\n";
    return kExitClean;
  }
  std::vector<std::string> names;
  for (const CliCommand& command : commands) {
    if (command.name == words[0]) return run_command(command, {words.begin() + 1, words.end()});
    names.push_back(command.name);
  }
  throw UserError(cat("there is no command \"", one_line(words[0]), "\".",
                      suggestion(words[0], names), " Choose from: ", join(names, ", "), '.'));
}

int run_and_report_errors(const std::vector<std::string>& words) {
  try {
    const int code = dispatch(words);
    if (std::cout.flush()) return code;
    std::cerr << "viewfuzz: cannot write to standard output\n";
  } catch (const Interrupted&) {
    std::cerr << "viewfuzz: interrupted\n";
  } catch (const UserError& error) {
    std::cerr << "viewfuzz: " << error.what() << '\n';
  } catch (const std::bad_alloc&) {
    std::cerr << "viewfuzz: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "viewfuzz: internal error: " << error.what() << '\n';
  }
  return kExitError;
}

}  // namespace
}  // namespace viewfuzz

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const int code = viewfuzz::run_and_report_errors(words);
  return code == viewfuzz::kExitError && viewfuzz::is_meant_for_git_bisect(words)
             ? viewfuzz::kExitStopBisecting
             : code;
}
