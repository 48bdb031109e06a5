// A finding's details as the JSON that the database and the reports hold.
#pragma once

#include <string>
#include <string_view>

#include "finding/details.h"

namespace viewfuzz {

std::string to_json(const FindingDetails& details);

// A key that is missing is an empty part. Throws UserError for text of another form.
FindingDetails details_from_json(std::string_view text);

}  // namespace viewfuzz
