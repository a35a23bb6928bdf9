// `extract`, into any Standard Schema.
"use strict";

const { WellwornError } = require("./wire.cjs");

/** @import { StandardSchema } from "./index.cjs" */

/** @param {string} error */
const misfit = (error) => new WellwornError({ code: "BAD_INPUT", error: `extract: ${error}` });

/**
 * The type of each column, if the schema can say. One that cannot is given each row as text.
 * @param {StandardSchema<unknown>} schema
 * @returns {Record<string, string> | undefined}
 */
function typesOf(schema) {
  if (typeof schema?.["~standard"]?.validate !== "function") throw misfit("schema must be a Standard Schema.");
  /** @type {(it: any) => unknown[]} */
  const kinds = (it) => [it.type, ...(it.anyOf ?? []).map(kinds)].flat(Infinity);
  /** @param {unknown} column */
  const typeOf = (column) => ["number", "integer", "boolean"].find((it) => kinds(column).includes(it)) ?? "string";
  const options = { target: "draft-2020-12", libraryOptions: { unrepresentable: "any" } };
  const columns = schema["~standard"].jsonSchema?.input(options).properties;
  return columns ? Object.fromEntries(Object.entries(columns).map(([name, it]) => [name, typeOf(it)])) : undefined;
}

/**
 * @param {Record<string, unknown>[]} rows
 * @param {StandardSchema<unknown>} schema
 */
async function validated(rows, schema) {
  const { validate } = schema["~standard"];
  const values = [];
  for (const [i, row] of rows.entries()) {
    const given = { ...row };
    let result = await validate(given);
    // An empty cell is null, and a field that is only optional wants it left out.
    if (result.issues) {
      for (const column of result.issues.map(columnOf)) if (given[column] === null) delete given[column];
      result = await validate(given);
    }
    const issue = result.issues?.[0];
    if (issue) throw misfit(`row ${i + 1}, column ${JSON.stringify(columnOf(issue))}: ${issue.message}`);
    values.push(result.value);
  }
  return values;
}

/** @param {import("./index.cjs").SchemaIssue} issue */
function columnOf({ path }) {
  const first = path?.[0] ?? "";
  return String(typeof first === "object" ? first.key : first);
}

module.exports = { typesOf, validated };
