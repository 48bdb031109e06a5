// Finds the forms and values of Python that some words, such as those of a changed line, may be
// about.
#pragma once

#include <map>

#include "ir/forms.h"

namespace viewfuzz {

using FormWeights = std::map<const Form*, double>;

// What the search wants in the next program's Python.
struct PythonFavours {
  FormWeights forms;  // a brief program's statements are built around these
  std::map<const std::string*, double> values;  // of variables(), for its first call
};

// A word that one form or value alone has adds 1, and a commoner one less.
PythonFavours named_by(const Words& words);

}  // namespace viewfuzz
