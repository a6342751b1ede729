import { expect, test } from 'vitest';
import * as z from 'zod';
import { PolicyFile } from '../../src/policy/schema';

// After a change of the zod source: npx vitest run --project unit policy-schema --update
test("the editor's schema of the policy file is generated from the one that Writ enforces", async () => {
  const schema = { ...z.toJSONSchema(PolicyFile, { io: 'input', target: 'draft-7' }), allowTrailingCommas: true };
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot('../../media/policy.schema.json');
});
