import assert from "node:assert/strict";
import { createRequire } from "node:module";
import test from "node:test";

import { open, site } from "./support.mjs";

const { z } = createRequire(`${process.env.TOOLS}/../agents/`)("zod");

test("extract takes a Standard Schema, and a misfit names its row and column", async (t) => {
  const session = open(t);
  const schema = z.object({ code: z.string(), unitPrice: z.number(), stock: z.int().positive().optional() });
  async function extract(stock) {
    const body = `<table><tr><th>Code<th>Unit price<th>Stock<tr><td>007<td>$1,200.50<td>3<tr><td>8<td>$2<td>${stock}`;
    await session.route("/parts", { mock: { body } });
    await session.navigate({ url: `${site}/parts` });
    return (await session.extract({ container: "table", schema })).rows;
  }
  assert.deepEqual(await extract(""), [
    { code: "007", unitPrice: 1200.5, stock: 3 },
    { code: "8", unitPrice: 2 },
  ]);
  for (const stock of ["few", "-1"]) {
    await assert.rejects(extract(stock), { code: "BAD_INPUT", message: /row 2, column "stock"/ });
  }
});
