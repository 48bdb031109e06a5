// Takes out of text what must not be posted. Repros and issue drafts are made to be.
#pragma once

#include <string>
#include <string_view>

namespace viewfuzz {

inline constexpr std::string_view kRedacted = "REDACTED";

// With `home` in place of this user's home folder, and of any other under /home or /Users.
std::string without_home(const std::string& text, std::string_view home = "~");

// Without the tokens of well-known services, private keys, passwords in URLs, what is given to a
// name such as `token` or `api_key`, and the values of environment variables with such names.
std::string without_secrets(const std::string& text);

// For a user's own source: also without any string that looks like a generated key.
std::string without_keys(const std::string& source);

// For any text of ours that may quote a path or an error. A repro stays one that runs.
std::string publishable(const std::string& text);

}  // namespace viewfuzz
