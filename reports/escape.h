// Any bytes as text that a reader of XML or Markdown shows literally.
#pragma once

#include <string>
#include <string_view>

namespace viewfuzz {

// Valid UTF-8 in which each control character but tab and newline is a visible symbol.
std::string printable(std::string_view text);

// For an element's content or an attribute in double quotes.
std::string xml_text(std::string_view text);
std::string xml_attribute(std::string_view text);

// A code span on one line. Backslashes would not do: GitHub still acts on an escaped @name or #7.
std::string markdown_code(std::string_view text);

// The text as it is if Markdown gives none of it a meaning, and otherwise a code span.
std::string markdown_text(std::string_view text);

// A fenced block that nothing in the text can end, with a final newline.
std::string markdown_block(std::string_view text, std::string_view language = "text");

// A link if the text is a web address, and otherwise a code span.
std::string markdown_link(std::string_view text);

// Whether the text is one http or https address, and so may be made clickable.
bool is_web_address(std::string_view text);

// Percent-encodes all but letters, digits and the characters in `kept`.
std::string percent_encoded(std::string_view text, std::string_view kept = "-._~");

}  // namespace viewfuzz
