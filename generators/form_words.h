// Finds the forms of Python that some words, such as those of a changed line, may be about.
#pragma once

#include <map>

#include "ir/forms.h"

namespace viewfuzz {

using FormWeights = std::map<const Form*, double>;

// A word that one form alone has adds 1, and a commoner one less.
FormWeights forms_named_by(const Words& words);

}  // namespace viewfuzz
