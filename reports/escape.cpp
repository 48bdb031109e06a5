#include "reports/escape.h"

#include <strings.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace viewfuzz {
namespace {

bool is_letter_or_digit(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

bool is_control(char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7f; }

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string out;
  for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    out.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return out.append(text);
}

// More backticks than the text has in a row.
std::string fence_for(std::string_view text, std::size_t least) {
  std::size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  std::string fence(least, '`');
  return fence;
}

}  // namespace

std::string printable(std::string_view text) {
  using nlohmann::json;
  const auto valid = json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace))
                         .get<std::string>();
  std::string out;
  for (const char c : valid) {
    if (is_control(c) && c != '\t' && c != '\n') {
      out += "\xe2\x90";  // the Control Pictures, from U+2400
      out += static_cast<char>(c == 0x7f ? 0xa1 : 0x80 + c);
    } else {
      out += c;
    }
  }
  // XML forbids these two as well.
  return replace_all(replace_all(out, "\ufffe", "\ufffd"), "\uffff", "\ufffd");
}

std::string xml_text(std::string_view text) {
  const std::string out = replace_all(printable(text), "&", "&amp;");
  return replace_all(replace_all(out, "<", "&lt;"), ">", "&gt;");
}

std::string xml_attribute(std::string_view text) {
  const std::string out = replace_all(xml_text(text), "\"", "&quot;");
  return replace_all(replace_all(out, "\n", "&#10;"), "\t", "&#9;");
}

std::string markdown_code(std::string_view text) {
  if (text.empty()) return "";
  const std::string line = replace_all(printable(text), "\n", " ");
  const std::string fence = fence_for(line, 1);
  const char* pad = fence.size() > 1 ? " " : "";
  return cat(fence, pad, line, pad, fence);
}

std::string markdown_text(std::string_view text) {
  const auto is_word = [&](std::size_t i) {
    return i < text.size() && is_letter_or_digit(text[i]);
  };
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool harmless = is_word(i) || (i > 0 && (text[i] == ' ' || text[i] == ',')) ||
                          (i > 0 && text[i] == '_' && is_word(i - 1) && is_word(i + 1));
    if (!harmless) return markdown_code(text);
  }
  return std::string(text);
}

std::string markdown_block(std::string_view text, std::string_view language) {
  const std::string fence = fence_for(text, 3);
  return cat(fence, language, '\n', printable(text), text.ends_with('\n') ? "" : "\n", fence, '\n');
}

std::string markdown_link(std::string_view text) {
  if (!is_web_address(text)) return markdown_code(text);
  return cat('<', percent_encoded(text, "-._~:/?#@!$&'()*+,;=%"), '>');
}

bool is_web_address(std::string_view text) {
  const auto has_scheme = [&](std::string_view scheme) {
    return text.size() > scheme.size() &&
           strncasecmp(text.data(), scheme.data(), scheme.size()) == 0;
  };
  return (has_scheme("http://") || has_scheme("https://")) &&
         std::none_of(text.begin(), text.end(), [](char c) { return c == ' ' || is_control(c); });
}

std::string percent_encoded(std::string_view text, std::string_view kept) {
  std::string out;
  for (const char c : text) {
    if (is_letter_or_digit(c) || kept.find(c) != std::string_view::npos) {
      out += c;
    } else {
      out += '%' + to_hex({static_cast<std::uint8_t>(c)});
    }
  }
  return out;
}

}  // namespace viewfuzz
