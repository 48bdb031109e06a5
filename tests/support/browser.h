// A headless Chromium, driven over a pipe through the DevTools protocol.
#pragma once

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/process.h"
#include "base/scratch.h"

namespace viewfuzz {

// Every method throws std::runtime_error if the browser refuses it or does not answer.
class Browser {
 public:
  // The browser's path, or empty if none is installed.
  static std::string find();

  Browser();

  // Loads a file afresh. `fragment` is "" or like "#7".
  void open(const std::filesystem::path& file, const std::string& fragment = "");
  void prefer(const std::string& colour_scheme);

  nlohmann::json evaluate(const std::string& script);

  // A property of each element that the selector matches.
  std::vector<std::string> all(const std::string& selector,
                               const std::string& property = "textContent");
  std::string text(const std::string& selector);

  // As a user would, and each waits until the page has been drawn again.
  void click(const std::string& selector);
  void choose(const std::string& selector, const std::string& value);
  void type(const std::string& selector, const std::string& text);  // in place of what is there
  void press(const std::string& key);

  // What pasting into a text field gives.
  std::string clipboard();

  // Every address that a page asked for; every exception, dialog and error in the console.
  const std::vector<std::string>& requests() const { return requests_; }
  const std::vector<std::string>& errors() const { return errors_; }

 private:
  nlohmann::json call(const std::string& method,
                      const nlohmann::json& parameters = nlohmann::json::object());
  nlohmann::json receive();
  void navigate(const std::string& address);
  void settle();

  ScratchFolder profile_;
  Process process_;
  std::string session_;
  int calls_ = 0;
  bool loaded_ = false;
  std::vector<std::string> requests_;
  std::vector<std::string> errors_;
};

}  // namespace viewfuzz
