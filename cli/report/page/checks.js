// The verdicts on the scenario's `expect`, with failures first.
import {data, pointName} from "./data.js";
import {html, section} from "./dom.js";
import {table, textColumn} from "./table.js";

const isFailure = check => check.status === "fail";

export function failedChecks() {
  const checks = data.expect || [], failed = checks.filter(isFailure).length;
  return failed > 0 && html("p", "bad", `${failed} of ${checks.length} checks failed.`);
}

export function checksSection() {
  if (!data.expect) return null;
  const rows = [...data.expect].sort((a, b) => isFailure(b) - isFailure(a));
  return section("Checks", table({rows, noun: "checks", columns: [
    textColumn("check", "id"),
    {title: "point", text: row => data.swept.length ? pointName(row.point) : ""},
    {...textColumn("verdict", "status"), cell: row => html(isFailure(row) ? "b" : "span", "", row.status)},
    textColumn("evidence"),
    textColumn("note")]}));
}
