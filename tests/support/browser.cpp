#include "tests/support/browser.h"

#include <unistd.h>

#include "base/text.h"
#include "tests/support/reports.h"

namespace viewfuzz {
namespace {

constexpr Seconds kBrowserPatience{120};

// Chromium reads descriptor 3, writes descriptor 4, and ends each message with a zero byte. A
// Process talks in lines, over descriptor 3 alone.
constexpr const char* kPipeBridge =
    R"(stdbuf -o0 tr '\n' '\0' <&3 | "$@" 3<&0 4>&1 >&2 | stdbuf -o0 tr '\0' '\n' >&3)";

Command browser_command(const std::filesystem::path& profile) {
  Command command{
      {"sh", "-c", kPipeBridge, "sh", Browser::find(), "--headless", "--remote-debugging-pipe",
       "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run",
       "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
       "--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1400,1000",
       "--user-data-dir=" + profile.string()},
      {{"HOME", profile}, {"TMPDIR", profile}},
      profile / "log"};
  // Chromium's sandbox is not available to root.
  if (geteuid() == 0) command.arguments.emplace_back("--no-sandbox");
  command.arguments.emplace_back("about:blank");
  return command;
}

std::string js_string(const std::string& text) { return nlohmann::json(text).dump(); }

std::string js_element(const std::string& selector) {
  return cat("document.querySelector(", js_string(selector), ')');
}

}  // namespace

std::string Browser::find() {
  for (const char* name : {"chromium", "google-chrome"}) {
    if (std::string found = find_program(name); !found.empty()) return found;
  }
  return "";
}

Browser::Browser() : process_(browser_command(profile_.path())) {
  const nlohmann::json page = call("Target.createTarget", {{"url", "about:blank"}}).at("targetId");
  session_ = call("Target.attachToTarget", {{"targetId", page}, {"flatten", true}}).at("sessionId");
  for (const char* domain : {"Page", "Runtime", "Network", "Log"}) call(cat(domain, ".enable"));
  call("Emulation.setFocusEmulationEnabled", {{"enabled", true}});
}

nlohmann::json Browser::receive() {
  const std::optional<std::string> line = process_.read_line(after(kBrowserPatience));
  if (!line)
    throw std::runtime_error("the browser does not answer:\n" + read_file(profile_.path() / "log"));
  nlohmann::json message = nlohmann::json::parse(*line);
  const std::string event = message.value("method", "");
  if (event == "Page.loadEventFired") loaded_ = true;
  if (event == "Network.requestWillBeSent")
    requests_.push_back(message["params"]["request"]["url"]);
  if (event == "Runtime.exceptionThrown" || event == "Page.javascriptDialogOpening" ||
      (event == "Log.entryAdded" && message["params"]["entry"]["level"] == "error")) {
    errors_.push_back(*line);
  }
  return message;
}

nlohmann::json Browser::call(const std::string& method, const nlohmann::json& parameters) {
  nlohmann::json request{{"id", ++calls_}, {"method", method}, {"params", parameters}};
  if (!session_.empty()) request["sessionId"] = session_;
  process_.send_line(request.dump());
  nlohmann::json reply = receive();
  while (reply.value("id", 0) != calls_) reply = receive();
  if (reply.contains("error") || reply["result"].contains("exceptionDetails"))
    throw std::runtime_error(cat(request.dump(), " failed: ", reply.dump()));
  return reply["result"];
}

void Browser::navigate(const std::string& address) {
  loaded_ = false;
  call("Page.navigate", {{"url", address}});
  while (!loaded_) receive();
}

void Browser::open(const std::filesystem::path& file, const std::string& fragment) {
  navigate("about:blank");  // or a change of the fragment alone would load nothing
  navigate(cat("file://", file.string(), fragment));
  settle();
}

void Browser::prefer(const std::string& colour_scheme) {
  const nlohmann::json feature{{"name", "prefers-color-scheme"}, {"value", colour_scheme}};
  call("Emulation.setEmulatedMedia", {{"features", nlohmann::json::array({feature})}});
  settle();
}

nlohmann::json Browser::evaluate(const std::string& script) {
  return call(
      "Runtime.evaluate",
      {{"expression", script}, {"returnByValue", true}, {"awaitPromise", true}})["result"]["value"];
}

void Browser::settle() {
  evaluate(
      "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => "
      "setTimeout(done))))");
}

std::vector<std::string> Browser::all(const std::string& selector, const std::string& property) {
  return evaluate(cat("[...document.querySelectorAll(", js_string(selector),
                      ")].map((element) => String(element.", property, "))"));
}

std::string Browser::text(const std::string& selector) {
  return evaluate(js_element(selector) + ".textContent");
}

void Browser::click(const std::string& selector) {
  evaluate(js_element(selector) + ".scrollIntoView({block: 'nearest'})");
  settle();
  nlohmann::json mouse =
      evaluate(cat("((box) => ({x: box.x + box.width / 2, y: box.y + box.height / 2}))(",
                   js_element(selector), ".getBoundingClientRect())"));
  for (const char* type : {"mousePressed", "mouseReleased"}) {
    mouse.update({{"type", type}, {"button", "left"}, {"clickCount", 1}});
    call("Input.dispatchMouseEvent", mouse);
  }
  settle();
}

void Browser::choose(const std::string& selector, const std::string& value) {
  evaluate(cat(js_element(selector), ".value = ", js_string(value), "; ", js_element(selector),
               ".dispatchEvent(new Event('input', {bubbles: true}))"));
  settle();
}

void Browser::type(const std::string& selector, const std::string& text) {
  evaluate(cat(js_element(selector), ".focus(); ", js_element(selector), ".select()"));
  call("Input.insertText", {{"text", text}});
  settle();
}

void Browser::press(const std::string& key) {
  for (const char* type : {"keyDown", "keyUp"})
    call("Input.dispatchKeyEvent", {{"type", type}, {"key", key}});
  settle();
}

std::string Browser::clipboard() {
  evaluate("document.body.appendChild(document.createElement('textarea')).focus()");
  call("Input.dispatchKeyEvent", {{"type", "keyDown"}, {"commands", {"paste"}}});
  settle();
  return evaluate("document.body.removeChild(document.activeElement).value");
}

}  // namespace viewfuzz
