import type { z } from '../../../server/index.ts';
import type { definitionShape } from '../protocols/configured/definition.ts';

/** A ready-made definition for one vendor's platform. docs/carriers.md names its sources. */
export interface Preset {
  /** The `preset` of a protocol. */
  name: string;
  title: string;
  /** Null where each account has an address of its own. */
  baseUrl: string | null;
  /** Where the vendor's days and months begin. */
  timeZone: string;
  secrets: { name: string; description: string }[];
  /** How long the vendor wants between two switches of one card. */
  leastSwitchIntervalSeconds: number | null;
  definition: z.input<typeof definitionShape>;
}
