// Usage: schemas.js FILE
// Parses each schema that compare.py listed, as Foxglove does, and checks its fields.
const assert = require("node:assert");
const { parse } = require("@foxglove/rosmsg");

const schemas = Object.entries(JSON.parse(require("node:fs").readFileSync(process.argv[2])));
assert(schemas.length > 0);
for (const [name, { text, fields }] of schemas) {
  const types = parse(text, { ros2: true });
  const names = types[0].definitions.filter((field) => !field.isConstant).map((field) => field.name);
  assert.deepStrictEqual(names, fields, name);
  for (const field of types.flatMap((type) => type.definitions))
    assert(!field.isComplex || types.some((type) => type.name === field.type), field.type);
}
