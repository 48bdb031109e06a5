// A finding as the draft of an issue, in GitHub's Markdown.
#pragma once

#include "finding/records.h"

namespace viewfuzz {

// Holds what PyTorch's maintainers ask of a fuzzer's report, under a list of what the person who
// files it has to do first. Whatever the database lacks is on that list.
std::string issue_draft(const Finding& finding, const FindingBody& body);

}  // namespace viewfuzz
