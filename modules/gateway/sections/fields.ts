// Looser than the mutations' rules, which run afterwards: they let pass what an earlier release stored.
import { oneLine, z } from '../../../server/index.ts';

export const displayName: z.ZodString = oneLine()
  .overwrite((name) => name.trim() || name)
  .describe('For people.');

export const operationList: z.ZodType<string[], string[]> = z
  .array(oneLine())
  .transform((names) => [...new Set(names)]);
