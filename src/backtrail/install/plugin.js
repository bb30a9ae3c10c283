// Written by `backtrail install`, and removed by `backtrail uninstall`.
import { execFile } from "node:child_process";

const [PROGRAM, ...ARGUMENTS] = <json-command>;
const ENVIRONMENT = <json-environment>;

// What backtrail has to add, which is usually nothing. It never throws: that would fail the agent's own work.
function hook(agent, event, payload) {
  return new Promise((resolve, reject) => {
    const call = [...ARGUMENTS, "hook", event, "--agent", agent];
    const options = { env: { ...process.env, ...ENVIRONMENT }, timeout: 10000, windowsHide: true };
    const child = execFile(PROGRAM, call, options, (error, reply) => (error ? reject(error) : resolve(reply)));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(payload));
  })
    .then((reply) => JSON.parse(reply).hookSpecificOutput.additionalContext ?? "")
    .catch(() => "");
}

const joined = (texts) => texts.filter(Boolean).join("\n\n");

