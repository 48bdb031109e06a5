#include <iostream>

#include "base/error.h"
#include "cli/command.h"

namespace viewfuzz {
namespace {

std::string bash_completion() {
  std::string flags;
  std::set<std::string> values;
  for (const CliCommand& command : cli_commands()) {
    const Flags all = command.all_flags();
    flags +=
        cat("      ", command.name, ") words='",
            join(all, " ", [](const Flag& flag) { return "--" + flag.long_name(); }), "' ;;\n");
    for (const Flag& flag : all) {
      if (!flag.choices.empty())
        values.insert(
            cat("      --", flag.long_name(), ") words='", join(flag.choices, " "), "' ;;\n"));
    }
  }
  return cat(R"sh(_viewfuzz() {
  local word=${COMP_WORDS[COMP_CWORD]} words=
  if ((COMP_CWORD == 1)); then
    words=')sh",
             join(cli_commands(), " ", [](const CliCommand& command) { return command.name; }),
             R"sh( --help --version'
  elif [[ $word == -* ]]; then
    case ${COMP_WORDS[1]} in
)sh",
             flags, R"sh(    esac
  elif [[ ${COMP_WORDS[1]} == mark ]] && ((COMP_CWORD == 3)); then
    words='new known fixed ignored'
  else
    case ${COMP_WORDS[COMP_CWORD - 1]} in
      completion) words='bash zsh fish' ;;
)sh",
             join(values, ""), R"sh(    esac
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _viewfuzz viewfuzz
)sh");
}

std::string fish_word(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word += cat(c == '\'' || c == '\\' ? "\\" : "", c);
  return word + '\'';
}

std::string fish_completion() {
  std::string text;
  for (const CliCommand& command : cli_commands()) {
    text += cat("complete -c viewfuzz -n __fish_use_subcommand -f -a ", command.name, " -d ",
                fish_word(command.summary), '\n');
    for (const Flag& flag : command.all_flags()) {
      text += cat("complete -c viewfuzz -n '__fish_seen_subcommand_from ", command.name, "' -l ",
                  flag.long_name(), flag.value.empty() ? "" : " -r",
                  flag.choices.empty() ? "" : " -f -a " + fish_word(join(flag.choices, " ")),
                  " -d ", fish_word(flag.help), '\n');
    }
  }
  return text;
}

int run_completion(const Arguments& arguments) {
  const std::string& shell = arguments.operands().front();
  if (shell != "bash" && shell != "zsh" && shell != "fish")
    throw UserError(cat("SHELL is bash, zsh or fish, not \"", one_line(shell), "\"."));
  if (shell == "zsh") {
    std::cout << "(( $+functions[compdef] )) || { autoload -U +X compinit && compinit }\n"
                 "autoload -U +X bashcompinit && bashcompinit\n";
  }
  std::cout << (shell == "fish" ? fish_completion() : bash_completion());
  return kExitClean;
}

}  // namespace

CliCommand completion_command() {
  return {"completion",
          "SHELL",
          "Print the completions for bash, zsh or fish.",
          "source <(viewfuzz completion bash)",
          {},
          run_completion};
}

}  // namespace viewfuzz
