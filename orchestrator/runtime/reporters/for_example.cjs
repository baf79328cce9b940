// Runs a few statements, and prints how each went.
const { writeSync } = require("node:fs");
const { createRequire } = require("node:module");
const { join } = require("node:path");
const { inspect } = require("node:util");
const { runInThisContext } = require("node:vm");

const LONGEST_VALUE = 200;

const shown = (value) => inspect(value, { breakLength: Infinity }).slice(0, LONGEST_VALUE);
let seen;

// Stands around a condition, and notes the values that reach it.
globalThis._watch = (key, names, test) => {
  if (!seen[key] || (test && !seen[key].held)) {
    const values = {};
    for (const [name, read] of Object.entries(names)) {
      try {
        if (typeof read() !== "function") values[name] = shown(read());
      } catch {
        // It has no value there.
      }
    }
    seen[key] = { held: Boolean(test), values };
  }
  return test;
};

function messageOf(error) {
  const isComparison = error?.name === "AssertionError" && /equal|match|=/i.test(error.operator);
  if (!isComparison) return String(error?.message ?? error);
  return `got ${shown(error.actual)}`;
}

const statements = JSON.parse(process.env.ORCHESTRATOR_EXAMPLE);
globalThis.require = createRequire(join(process.cwd(), "check.js"));
const outcomes = statements.map((statement) => {
  seen = {};
  try {
    runInThisContext(statement, "<check>");
    return { statement, seen };
  } catch (error) {
    const trace = String(error?.stack ?? "");
    const name = String(error?.name ?? "Error");
    return { statement, error: name, message: messageOf(error), trace, seen };
  }
});
writeSync(1, `\n${JSON.stringify({ outcomes })}\n`);
process.exit(0); // Nothing that the code left running may print after the report.
