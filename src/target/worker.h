// A warm Python worker, replaced whenever it dies, hangs, poisons its CUDA context or grows old.
#pragma once

#include <map>
#include <memory>

#include "target/process.h"
#include "target/protocol.h"
#include "target/target.h"

namespace viewfuzz {

// The Python files under worker/, by name. They are compiled into the binary.
std::map<std::string, std::string> worker_sources();

class Worker final : public Target {
 public:
  // Workers may share a `scratch` folder, and then share compiled kernels. Nothing starts yet.
  Worker(Environment wanted, Seconds timeout, const std::filesystem::path& scratch);

  const Environment& environment() override;
  double timeout() const override { return timeout_.count(); }
  Observation run(const Program& program, const std::string& backend) override;
  ScriptResult run_script(const std::string& script) override;

  // As run(), with the float outputs made one unit in the last place too high.
  Observation run_with_planted_fault(const Program& program, const std::string& backend);

 private:
  void start();
  Observation exchange(const Program& program, const std::string& backend, bool plant_fault);
  Reply receive();
  std::string log_tail() const;

  Environment environment_;
  Seconds timeout_;
  std::filesystem::path cache_;
  std::filesystem::path folder_;
  std::unique_ptr<Process> process_;
  bool described_ = false;
  int runs_ = 0;
};

}  // namespace viewfuzz
