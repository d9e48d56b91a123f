// What a module's `console/index.tsx` gives the shell.
import type { ComponentType, ReactNode } from 'react';
import type { Params } from '../ui/address.ts';
import type { Catalog } from '../ui/catalog.ts';
import type { Labels, Option, Tone } from '../ui/values.tsx';

/** A page in the navigation, at `?page=<name>`. */
export interface ConsolePage {
  name: string;
  title: string;
  /** Make it with React's `lazy`, outside the function, so that it loads when it is opened. */
  View: ComponentType;
}

/** How many things of a tile's kind need a person, with words for the first few. */
export interface TileCount {
  count: number;
  hasMore?: boolean;
  examples: string[];
}

/** One kind of thing that may need a person, on the Overview. */
export interface Tile {
  title: string;
  /** What to do about them. */
  advice: string;
  /** Shown when there is none. */
  allClear: string;
  tone: Tone;
  to: Params;
  read: () => Promise<TileCount>;
}

/** A step of setting the module up. The Overview lists the steps while one is not done. */
export interface FirstStep {
  title: string;
  advice: string;
  to: Params;
  isDone: () => Promise<boolean>;
}

/** A kind of thing that any module's pages may offer as a choice, or link to, by the kind's name. */
export interface Kind {
  /** What a timeline calls one, such as "Card". */
  label?: string;
  /** All that exist. `scope` narrows them, as a hotel does its room types. */
  options?: (scope?: string) => Promise<Option[]>;
  /** The view that shows one. */
  to?: (id: string, tenantId?: string) => Params;
}

/** One result of the search box. */
export interface Found {
  /** What sort of thing it is, such as "Card". */
  kind: string;
  title: string;
  detail?: ReactNode;
  to: Params;
}

/** A row of the audit trail. */
export interface AuditRow {
  action: string;
  target: string;
  tenantId: string | null;
  before: unknown;
  after: unknown;
}

/** How the audit trail shows one action. */
export interface AuditAction {
  label: string;
  /** Its target's name, as a link where there is a view of it. */
  target?: (row: AuditRow) => ReactNode;
  /**
   * One value of `before` or `after`, or undefined for the usual form. A field's name is shown as
   * words, such as "Seller id" for `sellerId`, which `messages` may word otherwise.
   */
  value?: (field: string, value: unknown, row: AuditRow) => ReactNode;
}

/**
 * What the default export of a module's `console/index.tsx` returns. That function runs again for
 * each caller and language, so it may call `t`, `may` and `seesAll`. A `false` in a list is left out.
 */
export interface ModuleConsole {
  /** Its place among the modules, lowest first: 100 by default, which is after the bundled ones. */
  order?: number;
  pages?: (ConsolePage | false)[];
  tiles?: (Tile | false)[];
  firstSteps?: (FirstStep | false)[];
  kinds?: Record<string, Kind>;
  /** Finds what the text names. */
  search?: ((text: string) => Promise<Found[]>) | false;
  /** By the `action` of its audit rows. */
  auditActions?: Record<string, AuditAction>;
  /** Wordings for the server's messages and its settings' descriptions. */
  messages?: Catalog;
  /** For each setting that names a thing, by its key: the name of that thing's kind. */
  settingKinds?: Record<string, string>;
  /** For each setting that is a choice, by its key: the names of its values. */
  settingChoices?: Record<string, Labels<string>>;
}
