#include "triage/judge.h"

#include "ir/error.h"
#include "reference/interpreter.h"
#include "target/protocol.h"

namespace viewfuzz {

Verdict judge(Target& target, const Program& program, const std::string& backend) {
  try {
    const Expectation strict = expect(program);
    return reach_verdict(program, strict, target.run(program, backend));
  } catch (const InvalidProgram& error) {
    return {Outcome::invalid, {}, error.what()};
  } catch (const ProtocolError& error) {
    return {Outcome::inconclusive, {}, error.what()};
  }
}

}  // namespace viewfuzz
